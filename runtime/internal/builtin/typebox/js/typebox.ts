// The builders that nearly every extension calls. This file is compiled at almost
// every start, so all the others are only named here, and load at their first call.
import { lacking } from "native:typebox";

// biome-ignore lint/suspicious/noExplicitAny: a schema is open JSON, and each reader knows its own keywords
export type Schema = Record<string, any>;
export type Properties = Record<string, Schema>;
type Builder = (...args: never[]) => unknown;

const hidden = (value: unknown): PropertyDescriptor => ({ value, writable: true, configurable: true });

/** Tags a schema with its kind, which JSON does not show. */
export const create = (kind: string, schema: Schema): Schema => Object.defineProperty(schema, "~kind", hidden(kind));

/** Copies a schema with its hidden tags. */
export const copy = (schema: Schema): Schema => Object.defineProperties({}, Object.getOwnPropertyDescriptors(schema));

export const tagged = (schema: Schema, tag: string, value: unknown): Schema =>
  Object.defineProperty(copy(schema), tag, hidden(value));

// TypeBox hides a modifier only on a schema of its own making.
const modifier =
  (tag: string) =>
  (schema: Schema): Schema =>
    "~kind" in schema || "~unsafe" in schema ? tagged(schema, tag, true) : { ...schema, [tag]: true };

const plain =
  (kind: string) =>
  (options?: Schema): Schema =>
    create(kind, { type: kind.toLowerCase(), ...options });

export const Type = {
  String: plain("String"),
  Number: plain("Number"),
  Integer: plain("Integer"),
  Boolean: plain("Boolean"),
  Null: plain("Null"),
  BigInt: plain("BigInt"),
  Symbol: plain("Symbol"),
  Undefined: plain("Undefined"),
  Void: plain("Void"),
  Optional: modifier("~optional"),
  Readonly: modifier("~readonly"),
  Immutable: modifier("~immutable"),
  Any: (options?: Schema) => create("Any", { ...options }),
  Unknown: (options?: Schema) => create("Unknown", { ...options }),
  Never: (options?: Schema) => create("Never", { not: {}, ...options }),
  Unsafe: (schema: Schema) => tagged(schema ?? {}, "~unsafe", null),
  Array: (items: Schema, options?: Schema) => create("Array", { type: "array", items, ...options }),
  Union: (anyOf: Schema[], options?: Schema) => create("Union", { anyOf, ...options }),
  Intersect: (allOf: Schema[], options?: Schema) => create("Intersect", { allOf, ...options }),
  Literal(value: unknown, options?: Schema): Schema {
    const type = typeof value;
    if (!["string", "number", "boolean", "bigint"].includes(type)) throw new Error("Invalid Literal value");
    return create("Literal", { type, const: value, ...options });
  },
  Object(properties: Properties, options?: Schema): Schema {
    const required = Object.keys(properties).filter((key) => !properties[key]?.["~optional"]);
    return create("Object", { type: "object", ...(required.length > 0 && { required }), properties, ...options });
  },
};

function defer(file: string, names: string): void {
  for (const name of names.split(" "))
    (Type as Record<string, Builder>)[name] = (...args) => require(file)[name](...args);
}

defer(
  "./builders/structures.ts",
  "Constructor Cyclic Enum Function Record RecordKey RecordPattern RecordValue Ref This Tuple With",
);
defer("./builders/behaviour.ts", "Codec Decode Encode Refine");
defer("./builders/template.ts", "TemplateLiteral");
defer(
  "./builders/derived.ts",
  "Evaluate Exclude Extract Index Interface KeyOf NonNullable Omit Partial Pick ReadonlyObject Required",
);
defer("./builders/derived.ts", "Capitalize Lowercase Uncapitalize Uppercase");

const has = (schema: unknown, tag: string): schema is Schema =>
  typeof schema === "object" && schema !== null && tag in schema;
const guards = Type as Record<string, Builder>;
const kinds =
  "Any Array BigInt Boolean Constructor Cyclic Enum Function Integer Intersect Literal Never Null Number Object Record Ref String " +
  "Symbol TemplateLiteral This Tuple Undefined Union Unknown Void";

guards.IsKind = (schema: unknown, kind: string) => has(schema, "~kind") && schema["~kind"] === kind;
guards.IsSchema = (schema: unknown) => typeof schema === "object" && schema !== null;
for (const kind of kinds.split(" "))
  guards[`Is${kind}`] = (schema: unknown) => has(schema, "~kind") && schema["~kind"] === kind;
for (const tag of ["Codec", "Immutable", "Optional", "Readonly", "Refine", "Unsafe"]) {
  guards[`Is${tag}`] = (schema: unknown) => has(schema, `~${tag.toLowerCase()}`);
}

const rest = lacking("typebox");

export default Object.setPrototypeOf({ ...Type, Type: Object.setPrototypeOf(Type, rest) }, rest);
