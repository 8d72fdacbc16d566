// Uses what only pi's own rules allow.
export default function (pi) {
  pi.on("session_start", (_, ctx) => {
    const notes = ctx.sessionManager.getBranch().filter((entry) => entry.customType === "note");
    ctx.ui.notify(`notes ${notes.length}`);
  });
  pi.on("input", (event) =>
    event.text === "skip" ? { action: "handled" } : { action: "transform", text: event.text.toUpperCase() },
  );
  pi.on("before_agent_start", (event) => {
    event.systemPromptOptions.sections.tools = `Use ${event.systemPromptOptions.selectedTools}.`;
    return { message: { customType: "hint", content: "a hint", display: false } };
  });
  pi.on("tool_call", (event) => {
    if (event.toolName === "write") event.input.content = "edited";
  });
  pi.on("turn_end", () => pi.appendEntry("note", {}));
  pi.on("session_before_compact", ({ preparation }) => ({
    compaction: { summary: "mine", firstKeptEntryId: preparation.firstKeptEntryId },
  }));
  pi.registerTool({
    name: "read",
    parameters: { type: "object" },
    execute: async (_id, _input, _signal, _update, ctx) =>
      (await ctx.executeTool("write", { path: "a.txt", content: "original" })).result,
  });
}
