import { copy, create, type Properties, type Schema, Type } from "../typebox.ts";
import { alternativesOf, INTEGER, NUMBER } from "./template.ts";

const ANY_KEY = "^.*$";

export const With = (schema: Schema, options?: Schema): Schema => Object.assign(copy(schema), options);

export const Ref = ($ref: string, options?: Schema): Schema => create("Ref", { $ref, ...options });

export const This = (options?: Schema): Schema => create("This", { $ref: "#", ...options });

export const Tuple = (items: Schema[], options?: Schema): Schema =>
  create("Tuple", { type: "array", additionalItems: false, items, minItems: items.length, ...options });

export const Constructor = (parameters: Schema[], instanceType: Schema, options?: Schema): Schema =>
  create("Constructor", { type: "constructor", parameters, instanceType, ...options });

const FunctionType = (parameters: Schema[], returnType: Schema, options?: Schema): Schema =>
  create("Function", { type: "function", parameters, returnType, ...options });

export { FunctionType as Function };

/** Takes a list of values or a TypeScript enum, whose numeric keys only map values back to names. */
export function Enum(source: unknown[] | object, options?: Schema): Schema {
  const named = () => Object.entries(source).flatMap(([key, value]) => (Number.isNaN(Number(key)) ? [value] : []));
  return create("Enum", { enum: Array.isArray(source) ? source : named(), ...options });
}

export function Cyclic(definitions: Properties, $ref: string, options?: Schema): Schema {
  const $defs = Object.fromEntries(Object.entries(definitions).map(([$id, schema]) => [$id, With(schema, { $id })]));
  return create("Cyclic", { $defs, $ref, ...options });
}

function keyPattern(key: Schema): string | undefined {
  switch (key["~kind"]) {
    case "Any":
      return ANY_KEY;
    case "String":
      return key.pattern ?? ANY_KEY;
    case "Number":
      return `^${NUMBER}$`;
    case "Integer":
      return `^${INTEGER}$`;
    case "TemplateLiteral":
      return alternativesOf(key).length > 1 || alternativesOf(key)[0]["~kind"] === "Literal" ? undefined : key.pattern;
    case "Union":
      return alternativesOf(key).some((member) => ["String", "Number", "Integer"].includes(member["~kind"]))
        ? ANY_KEY
        : undefined;
  }
}

/** A record of finitely many keys is an object. */
function RecordType(key: Schema, value: Schema, options?: Schema): Schema {
  const pattern = keyPattern(key);
  if (pattern !== undefined)
    return create("Record", { type: "object", patternProperties: { [pattern]: value }, ...options });
  const literals = alternativesOf(key).filter(
    (member) => member["~kind"] === "Literal" && ["string", "number"].includes(member.type),
  );
  const names =
    key["~kind"] === "Boolean"
      ? [true, false]
      : typeof key.const === "boolean"
        ? [key.const]
        : literals.map((literal) => literal.const);
  return Type.Object(Object.fromEntries(names.map((name) => [name, value])), options);
}

export { RecordType as Record };

export const RecordPattern = (record: Schema): string => Object.keys(record.patternProperties)[0];

export const RecordValue = (record: Schema): Schema => record.patternProperties[RecordPattern(record)];

export function RecordKey(record: Schema): Schema {
  const pattern = RecordPattern(record);
  if (pattern === `^${NUMBER}$`) return Type.Number();
  return pattern === `^${INTEGER}$` ? Type.Integer() : Type.String();
}
