// Changes the model and the thinking level, and tells of each event that comes of it.
export default function (pi) {
  pi.registerAgent({ id: "own", models: [{ id: "deep", reasoning: true }], complete: async () => ({}) });
  pi.on("model_select", (event, ctx) => ctx.ui.notify(`model ${event.model.id}`));
  pi.on("thinking_level_select", (event, ctx) => ctx.ui.notify(`level ${event.level}`));
  pi.registerCommand("deepen", {
    async handler(_args, ctx) {
      await pi.setModel(ctx.modelRegistry.getAll().find((model) => model.id === "deep"));
      pi.setThinkingLevel("high");
    },
  });
}
