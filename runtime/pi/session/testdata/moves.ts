import { complete } from "@earendil-works/pi-ai";

export default function (pi) {
  const command = (name, handler) => pi.registerCommand(name, { handler });
  const notes = (ctx) =>
    ctx.sessionManager.getBranch().flatMap((entry) => (entry.type === "custom" ? [entry.data] : []));
  const send = (content, options) => pi.sendMessage({ customType: "test", content, display: false }, options);
  const question = (content) => ({ messages: [{ role: "user", content, timestamp: 0 }] });

  pi.on("session_start", (event, ctx) => {
    if (notes(ctx).length > 0 || event.reason === "resume") ctx.ui.notify(`resumed with ${notes(ctx)}`);
  });
  command("note", (text) => pi.appendEntry("note", text));
  command("switch", (file, ctx) => ctx.switchSession(file, { withSession: (next) => next.sendUserMessage("back") }));
  command("visit", (_, ctx) => {
    const home = ctx.sessionManager.getSessionFile();
    return ctx.newSession({ withSession: (next) => next.switchSession(home) });
  });
  command("new", (_, ctx) => ctx.newSession());

  command("send", (options) => send("sent", JSON.parse(options)));
  pi.registerTool({
    name: "work",
    description: "Sends a message during the turn",
    parameters: { type: "object" },
    execute(_id, options) {
      send("sent", options);
      return { content: [{ type: "text", text: "done" }] };
    },
  });

  command("rewind", (args, ctx) => {
    const { to, ...options } = JSON.parse(args);
    return ctx.navigateTree(
      ctx.sessionManager.getEntries().filter((entry) => entry.message && entry.message.role !== "system")[to].id,
      options,
    );
  });
  pi.on("session_before_tree", ({ preparation }, ctx) => {
    ctx.ui.notify(`leaving ${preparation.entriesToSummarize.length}`);
    if (preparation.label === "veto") return { cancel: true };
    if (preparation.label === "own") return { summary: { summary: "mine" } };
  });
  pi.on("session_tree", (event, ctx) =>
    ctx.ui.notify(`moved ${event.summaryEntry ? ctx.sessionManager.getLabel(event.summaryEntry.id) : "plainly"}`),
  );

  command("ask", async (text, ctx) => {
    for (const answer of [
      await complete(ctx.model, question(text)),
      await ctx.modelRegistry.complete(ctx.model, question(text)),
    ]) {
      ctx.ui.notify(answer.errorMessage ? answer.stopReason : answer.content[0].text);
    }
  });
  command("compact", (_, ctx) => ctx.compact());
  pi.on("session_before_compact", async ({ preparation }, ctx) => {
    const answer = await ctx.modelRegistry.complete(ctx.model, question("shorten"));
    return { compaction: { ...preparation, summary: answer.content[0].text } };
  });

  command("reload", (_, ctx) => ctx.reload());
  pi.on("resources_discover", (event) =>
    event.reason === "reload" ? { skillPaths: ["skills", "skills/loose.md", "missing"] } : undefined,
  );
}
