// Builders that attach functions to a schema. They leave its JSON as it is.
import { type Schema, tagged } from "../typebox.ts";

type Convert = (value: unknown) => unknown;

export function Refine(
  schema: Schema,
  check: (value: unknown) => boolean,
  error: Convert = () => "Refine Error",
): Schema {
  return tagged(schema, "~refine", [...(schema["~refine"] ?? []), { check, error }]);
}

function withCodec(schema: Schema, decode: Convert, encode: Convert): Schema {
  const inner: Record<string, Convert> | undefined = schema["~codec"];
  if (!inner) return tagged(schema, "~codec", { decode, encode });
  return tagged(schema, "~codec", {
    decode: (value: unknown) => decode(inner.decode(value)),
    encode: (value: unknown) => inner.encode(encode(value)),
  });
}

const missing = (direction: string) => (): never => {
  throw new Error(`${direction} not implemented`);
};

export const Codec = (schema: Schema): object => ({
  Decode: (decode: Convert) => ({ Encode: (encode: Convert) => withCodec(schema, decode, encode) }),
});

export const Decode = (schema: Schema, decode: Convert): Schema => withCodec(schema, decode, missing("Encode"));

export const Encode = (schema: Schema, encode: Convert): Schema => withCodec(schema, missing("Decode"), encode);
