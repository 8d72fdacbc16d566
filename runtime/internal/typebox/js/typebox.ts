type Schema = Record<string, unknown>;

export const Type = {
  String: (options?: Schema): Schema => ({ type: "string", ...options }),
  Object: (properties: Record<string, Schema>, options?: Schema): Schema => ({
    type: "object",
    required: Object.keys(properties),
    properties,
    ...options,
  }),
};
