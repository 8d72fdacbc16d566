// The compiler of TypeBox 0.34. An installed one would refuse the schemas that the built-in builders make.
import type { Schema } from "../../typebox.ts";
import typebox from "../../typebox/compile.ts";
import type { Problem } from "../../values/check.ts";
import { type Data, Pointer } from "../../values/data.ts";

function Compile(schema: Schema, references: Schema[] = []): object {
  const validator = typebox.Compile(
    Object.fromEntries(references.map((reference) => [reference.$id, reference])),
    schema,
  );
  return {
    Schema: () => schema,
    References: () => references,
    Check: (value: Data) => validator.Check(value),
    Decode: (value: Data) => validator.Decode(value),
    Encode: (value: Data) => validator.Encode(value),
    Errors(value: Data) {
      const problems = validator.Errors(value) as Problem[];
      const errors = problems
        .map(({ instancePath: path, message }) => ({ path, message, value: Pointer.Get(value, path) }))
        .values();
      return Object.assign(errors, { First: () => errors.next().value });
    },
  };
}

export const TypeCompiler = { Compile };
