export function tool(pi, name, run) {
  pi.registerTool({
    name,
    description: name,
    parameters: { type: "object" },
    execute: async (_id, input, _signal, _update, ctx) => ({
      content: [{ type: "text", text: String(await run(input, ctx)) }],
    }),
  });
}
