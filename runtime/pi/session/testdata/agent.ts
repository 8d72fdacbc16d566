export default function (pi) {
  pi.on("before_provider_headers", (event) => {
    event.headers.team = "blue";
  });
  pi.on("before_provider_request", (event) => ({ word: `${event.payload.word}!` }));
  pi.registerAgent({
    id: "own",
    models: [{ id: "m" }],
    async *stream(_model, context, options) {
      if (context.messages.at(-1).content[0].text === "fail") throw new Error("out of credit");
      const text = `${(await options.onPayload({ word: "hi" })).word} ${options.headers.team} ${context.tools.length}`;
      const message = { role: "assistant", content: [{ type: "text", text }], stopReason: "stop" };
      yield { type: "text_delta", delta: text, partial: message };
      yield { type: "done", message };
    },
  });
}
