// Operations that walk a value beside its schema and change it in place. They go
// by TypeBox's kinds, and so leave alone what a plain JSON Schema describes.
import { evaluate } from "../builders/algebra.ts";
import { RecordKey, With } from "../builders/structures.ts";
import type { Schema } from "../typebox.ts";
import type { Scope } from "./check.ts";
import { Clone, type Data, isObject, isRecord } from "./data.ts";
import { isDeclared, matches } from "./keywords.ts";
import { converters, NONE } from "./scalars.ts";

export type Reshape = (scope: Scope, schema: Schema, value: Data) => Data;

export const targetOf = (scope: Scope, schema: Schema): Schema =>
  (schema["~kind"] === "Cyclic" ? schema.$defs[schema.$ref] : scope.resolve(schema.$ref)) ?? {};

/** Applies reshape to each part of a value that is there, or with absentToo, that could be. */
function eachPart(reshape: Reshape, scope: Scope, schema: Schema, value: Data, absentToo = false): Data {
  const change = (key: string | number, part: Schema) => {
    if (!absentToo && !(key in value && (value[key] !== undefined || !part["~optional"]))) return;
    const changed = reshape(scope, part, value[key]);
    if (!Object.is(changed, value[key])) value[key] = changed;
  };
  switch (schema["~kind"]) {
    case "Cyclic":
    case "Ref":
      return reshape(scope, targetOf(scope, schema), value);
    case "Array":
      if (Array.isArray(value)) for (const i of value.keys()) change(i, schema.items);
      return value;
    case "Tuple":
      if (Array.isArray(value)) for (const [i, item] of schema.items.entries()) change(i, item);
      return value;
    case "Object":
    case "Record":
      if (!isRecord(value)) return value;
      for (const [key, property] of Object.entries<Schema>(schema.properties ?? {})) change(key, property);
      for (const [pattern, property] of Object.entries<Schema>(schema.patternProperties ?? {})) {
        for (const key of Object.keys(value)) if (matches(pattern, key)) change(key, property);
      }
      if (isObject(schema.additionalProperties)) {
        for (const key of Object.keys(value)) if (!isDeclared(schema, key)) change(key, schema.additionalProperties);
      }
      return value;
    default:
      return value;
  }
}

/** The value as reshaped by the first member of a union that then accepts it. */
function byFirstFit(reshape: Reshape, scope: Scope, members: Schema[], value: Data, judge?: Schema): Data {
  for (const member of members) {
    const candidate = reshape(scope, member, Clone(value));
    if (scope.accepts(judge ?? member, candidate)) return candidate;
  }
  return value;
}

export const convert: Reshape = (scope, schema, value) => {
  const kind = schema["~kind"];
  switch (kind) {
    case "Union":
      return scope.accepts(schema, value) ? value : byFirstFit(convert, scope, schema.anyOf, value, schema);
    case "Enum":
    case "Intersect":
    case "TemplateLiteral":
      return convert(scope, evaluate(schema), value);
    case "Array":
      return eachPart(convert, scope, schema, Array.isArray(value) ? [...value] : [value]);
  }
  if (!kind || !Object.hasOwn(converters, schema.type ?? "")) return eachPart(convert, scope, schema, value);
  const converted = converters[schema.type](value);
  return converted === NONE || (kind === "Literal" && converted !== schema.const) ? value : converted;
};

export const defaultOf = (schema: Schema): Data =>
  typeof schema.default === "function" ? schema.default() : Clone(schema.default);

export const fillDefaults: Reshape = (scope, schema, given) => {
  const value = given === undefined ? defaultOf(schema) : given;
  if (schema["~kind"] === "Union") return byFirstFit(fillDefaults, scope, schema.anyOf, value);
  if (schema["~kind"] === "Tuple" && Array.isArray(value)) value.length = Math.max(value.length, schema.items.length);
  if (schema["~kind"] === "Intersect") return fillDefaults(scope, evaluate(schema), value);
  return value === undefined && !schema.$ref ? value : eachPart(fillDefaults, scope, schema, value, true);
};

/** A member that knows more of an object's properties comes first, so that fewer are lost. */
const byDetail = (members: Schema[]): Schema[] =>
  members.toSorted((a, b) => Object.keys(b.properties ?? {}).length - Object.keys(a.properties ?? {}).length);

export const clean: Reshape = (scope, schema, value) => {
  const kind = schema["~kind"];
  if (kind === "Union") return byFirstFit(clean, scope, byDetail(schema.anyOf), value);
  if (kind === "Intersect") return clean(scope, With(evaluate(schema), extrasOf(schema)), value);
  if (kind === "Tuple" && Array.isArray(value)) value.splice(schema.items.length);
  if ((kind === "Object" || kind === "Record") && isRecord(value)) {
    const takesAnyKey = kind === "Record" && RecordKey(schema).type === "string"; // even with a pattern, as in TypeBox
    const isKept = (key: string) =>
      takesAnyKey || isDeclared(schema, key) || scope.accepts(schema.additionalProperties ?? false, value[key]);
    for (const key of Object.getOwnPropertyNames(value)) if (!isKept(key)) delete value[key];
  }
  return eachPart(clean, scope, schema, value);
};

const extrasOf = (schema: Schema): Schema =>
  isObject(schema.unevaluatedProperties) ? { additionalProperties: schema.unevaluatedProperties } : {};

const eachMember = (reshape: Reshape, scope: Scope, schema: Schema, value: Data): Data =>
  schema["~kind"] === "Intersect"
    ? schema.allOf.reduce((soFar: Data, part: Schema) => reshape(scope, part, soFar), value)
    : eachPart(reshape, scope, schema, value);

/** Runs the codecs of a value that is valid, from the inside out. */
export const decode: Reshape = (scope, schema, value) => {
  const member = schema["~kind"] === "Union" && schema.anyOf.find((one: Schema) => scope.accepts(one, value));
  const inner = member ? decode(scope, member, value) : eachMember(decode, scope, schema, value);
  return schema["~codec"] ? schema["~codec"].decode(inner) : inner;
};

export const encode: Reshape = (scope, schema, value) => {
  const outer = schema["~codec"] ? schema["~codec"].encode(value) : value;
  return schema["~kind"] === "Union"
    ? byFirstFit(encode, scope, schema.anyOf, outer)
    : eachMember(encode, scope, schema, outer);
};
