// Shows each event that it is fired, and acts on what the user says.
const events = `session_start session_shutdown session_info_changed before_agent_start context before_provider_request
  before_provider_headers after_provider_response agent_start agent_end agent_settled turn_start turn_end message_start
  message_update message_end tool_call tool_execution_start tool_execution_update tool_execution_end tool_result
  session_before_compact session_compact session_compact_failed`;

export default function (pi) {
  for (const name of events.split(/\s+/)) {
    pi.on(name, (event, ctx) => {
      ctx.ui.notify(
        [name, event.message?.role ?? event.reason ?? "", ctx.isIdle() ? "idle" : ""].filter(Boolean).join(":"),
      );
    });
  }
  pi.registerTool({
    name: "work",
    parameters: { type: "object" },
    execute: async (_id, { follow, steer, hang, compact }, signal, onUpdate, ctx) => {
      onUpdate({ content: [{ type: "text", text: "half" }] });
      if (follow) pi.sendUserMessage(follow, { deliverAs: "followUp" });
      if (steer) pi.sendUserMessage(steer, { deliverAs: "steer" });
      if (compact) ctx.compact();
      if (hang) await new Promise((resolve) => signal.addEventListener("abort", resolve));
      return { content: [{ type: "text", text: "secret" }] };
    },
  });
  pi.on("tool_result", (event) =>
    event.content[0].text === "secret" ? { content: [{ type: "text", text: "done" }] } : undefined,
  );
  pi.on("context", (event) => ({ messages: event.messages.filter((m) => m.content?.[0]?.text !== "private") }));

  let veto = false;
  pi.on("session_before_compact", () => ({ cancel: veto }));
  pi.registerCommand("veto", { handler: async () => (veto = true) });
  pi.registerCommand("name", {
    handler: async (name, ctx) => (name ? pi.setSessionName(name) : ctx.ui.notify(`named ${pi.getSessionName()}`)),
  });
  pi.registerCommand("say", { handler: async (text) => pi.sendUserMessage(text) });
  pi.registerCommand("new", {
    handler: async (_, ctx) => ctx.ui.notify(`cancelled ${(await ctx.newSession()).cancelled}`),
  });
  pi.registerCommand("fork", {
    handler: async (_, ctx) => ctx.ui.notify(`cancelled ${(await ctx.fork("")).cancelled}`),
  });
}
