const cycle = {};
cycle.self = cycle;

const nested = (depth, width) => {
  let value = [];
  for (let i = 0; i < depth; i++) value = Array(width).fill(value);
  return value;
};

const values = {
  cyclic: () => cycle,
  deep: () => nested(100_000, 1),
  exponential: () => nested(40, 2),
  sparse: () => new Array(2 ** 31),
  unreadable: () => ({
    get field() {
      throw new Error("cannot be read");
    },
  }),
};

export default (pi) => {
  pi.registerTool({
    name: "value",
    description: "",
    parameters: { type: "object" },
    execute: async (_id, { kind }) => ({ content: [{ type: "text", text: "accepted" }], details: values[kind]?.() }),
  });
};
