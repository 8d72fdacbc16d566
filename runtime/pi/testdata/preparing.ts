export default (pi) => {
  let prepared = 0;
  pi.registerTool({
    name: "wipe",
    parameters: {
      type: "object",
      properties: { path: { type: "string" }, depth: { type: "number" } },
      required: ["path"],
    },
    prepareArguments: ({ file, ...rest }) => ({ ...rest, path: file && `${file}#${++prepared}` }),
    execute: async (_id, input) => ({ content: [{ type: "text", text: JSON.stringify(input) }] }),
  });
  pi.on("tool_call", ({ input }) =>
    input.path.startsWith("keep") ? { block: true, reason: JSON.stringify(input) } : undefined,
  );
};
