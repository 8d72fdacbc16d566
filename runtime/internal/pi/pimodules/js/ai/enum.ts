/** It is tagged as TypeBox's Unsafe would tag it, without the cost of loading TypeBox. */
export function StringEnum(values: readonly string[], options?: { description?: string; default?: string }): object {
  const schema = {
    type: "string",
    enum: values,
    ...(options?.description && { description: options.description }),
    ...(options?.default && { default: options.default }),
  };
  return Object.defineProperty(schema, "~unsafe", { value: null, writable: true, configurable: true });
}
