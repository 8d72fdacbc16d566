import { lacking } from "native:typebox";
import type { Properties, Schema } from "../typebox.ts";
import { type Problem, Scope } from "../values/check.ts";
import { Clone, type Data, Diff, Equal, isObject, Patch, Pointer } from "../values/data.ts";

type Operation = (scope: Scope, schema: Schema, value: Data) => Data;

// Most callers only check.
const reshaping = (): typeof import("../values/reshape.ts") => require("../values/reshape.ts");
const creating = (): typeof import("../values/create.ts") => require("../values/create.ts");

class AssertError extends Error {
  constructor(source: string, value: Data, errors: Problem[]) {
    super(source, { cause: { source, errors, value } });
  }
}

const failureOf = (source: string) =>
  class extends AssertError {
    constructor(value: Data, errors: Problem[]) {
      super(source, value, errors);
    }
  };

class ParseError extends failureOf("Parse") {}
class DecodeError extends failureOf("Decode") {}
class EncodeError extends failureOf("Encode") {}

function checked(Failure: typeof ParseError, scope: Scope, schema: Schema, value: Data): Data {
  if (scope.accepts(schema, value)) return value;
  throw new Failure(value, scope.problems(schema, value));
}

function mended(scope: Scope, schema: Schema, value: Data): Data {
  const { fillDefaults, convert, clean } = reshaping();
  return [fillDefaults, convert, clean].reduce((soFar, step) => step(scope, schema, soFar), value);
}

/** Named schemas, for references to find, may come before the schema. */
const withScope =
  (operation: Operation, arity = 2) =>
  (...args: Data[]): Data => {
    const [named, schema, value]: [Properties, Schema, Data] =
      args.length > arity ? (args as Data) : [{}, args[0], args[1]];
    return operation(new Scope(named, schema), schema, value);
  };

function hasCodec(at: Data, scope: Scope, seen = new Set<unknown>()): boolean {
  if (!isObject(at) || seen.has(at)) return false;
  seen.add(at);
  const parts = [...Object.values(at), typeof at.$ref === "string" && scope.resolve(at.$ref)];
  return "~codec" in at || parts.some((part) => hasCodec(part, scope, seen));
}

const operations = {
  Clone,
  Diff,
  Equal,
  Patch,
  Pointer,
  Check: withScope((scope, schema, value) => scope.accepts(schema, value)),
  Errors: withScope((scope, schema, value) => scope.problems(schema, value)),
  Assert: withScope((scope, schema, value) => {
    if (!scope.accepts(schema, value)) throw new AssertError("Assert", value, scope.problems(schema, value));
  }),
  Parse: withScope((...request) => checked(ParseError, ...request)),
  Clean: withScope((...request) => reshaping().clean(...request)),
  Convert: withScope((...request) => reshaping().convert(...request)),
  Default: withScope((...request) => reshaping().fillDefaults(...request)),
  Create: withScope((scope, schema) => creating().create(scope, schema), 1),
  HasCodec: withScope((scope, schema) => hasCodec(schema, scope), 1),
  Decode: withScope((scope, schema, value) =>
    reshaping().decode(scope, schema, checked(DecodeError, scope, schema, mended(scope, schema, Clone(value)))),
  ),
  Encode: withScope((scope, schema, value) =>
    checked(EncodeError, scope, schema, mended(scope, schema, reshaping().encode(scope, schema, Clone(value)))),
  ),
};

const rest = lacking("typebox/value");
const Value: typeof operations = Object.setPrototypeOf({ ...operations }, rest);

const exported = {
  ...operations,
  Value,
  AssertError,
  DecodeError,
  EncodeError,
  ParseError,
  get CreateError() {
    return creating().CreateError;
  },
};

export default Object.setPrototypeOf(exported, rest) as typeof exported;
