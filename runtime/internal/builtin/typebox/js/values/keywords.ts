// The keywords of JSON Schema, in the order in which TypeBox reports them.
import { hasFormat, isMultiple, length } from "native:typebox";
import type { Properties, Schema } from "../typebox.ts";
import type { Visit } from "./check.ts";
import { type Data, Equal, isObject, isRecord } from "./data.ts";

type Keyword = (visit: Visit, argument: Data, keyword: string) => void;

const patterns = new Map<string, RegExp>();

export function matches(pattern: string | RegExp, text: string): boolean {
  if (typeof pattern !== "string") return text.search(pattern) >= 0;
  if (!patterns.has(pattern)) patterns.set(pattern, new RegExp(pattern, "u"));
  return (patterns.get(pattern) as RegExp).test(text);
}

function hasType(value: Data, type: string): boolean {
  switch (type) {
    case "object":
      return isRecord(value);
    case "array":
      return Array.isArray(value);
    case "null":
      return value === null;
    case "number":
      return Number.isFinite(value);
    case "integer":
      return Number.isInteger(value);
    case "void":
      return value === undefined;
    case "constructor":
      return typeof value === "function" && value.prototype !== undefined;
    default:
      return (
        typeof value === type || !["string", "boolean", "bigint", "symbol", "undefined", "function"].includes(type)
      );
  }
}

const type: Keyword = (v, wanted: string | string[]) => {
  if (typeof wanted === "string" ? hasType(v.value, wanted) : wanted.some((one) => hasType(v.value, one))) return;
  v.fail(
    "type",
    { type: wanted },
    typeof wanted === "string" ? `must be ${wanted}` : `must be either ${wanted.join(" or ")}`,
  );
};

const size =
  (what: string, measure: (value: Data) => number): Keyword =>
  (v, limit: number, keyword) => {
    const isMost = keyword.startsWith("max");
    if (isMost ? measure(v.value) <= limit : measure(v.value) >= limit) return;
    v.fail(keyword, { limit }, `must not have ${isMost ? "more" : "fewer"} than ${limit} ${what}`);
  };

const bound =
  (comparison: string, holds: (value: number, limit: number) => boolean): Keyword =>
  (v, limit: number, keyword) => {
    if (typeof limit !== "boolean" && !holds(v.value, limit))
      v.fail(keyword, { comparison, limit }, `must be ${comparison} ${limit}`);
  };

const keysOf = (value: object): string[] => Object.getOwnPropertyNames(value);
const has = (value: object, key: string): boolean =>
  ["__proto__", "constructor"].includes(key) ? Object.hasOwn(value, key) : key in value;

export const isDeclared = ({ properties = {}, patternProperties = {} }: Schema, key: string): boolean =>
  Object.hasOwn(properties, key) || Object.keys(patternProperties).some((pattern) => matches(pattern, key));

const dependencies: Keyword = (v, byProperty: Record<string, string[] | Schema>, keyword) => {
  for (const [property, needs] of Object.entries(byProperty).filter(([key]) => has(v.value, key))) {
    if (!Array.isArray(needs)) v.adopt(v.attempt(needs, `/${keyword}/${property}`));
    else if (!needs.every((key) => has(v.value, key))) {
      v.fail(
        keyword,
        { property, dependencies: needs },
        `must have properties ${needs.join(", ")} when property ${property} is present`,
      );
    }
  }
};

const ofObjects: Record<string, Keyword> = {
  required(v, keys: string[]) {
    const missing = Array.isArray(keys) ? keys.filter((key) => !has(v.value, key)) : [];
    if (missing.length > 0)
      v.fail("required", { requiredProperties: missing }, `must have required properties ${missing.join(", ")}`);
  },
  additionalProperties(v, schema: Schema, keyword) {
    const refused = keysOf(v.value).filter(
      (key) => !isDeclared(v.schema, key) && !v.descend(schema, `/${keyword}`, key),
    );
    if (refused.length > 0) v.fail(keyword, { [keyword]: refused }, "must not have additional properties");
  },
  dependencies,
  dependentRequired: dependencies,
  dependentSchemas: dependencies,
  patternProperties(v, schemas: Properties) {
    for (const [pattern, schema] of Object.entries(schemas)) {
      for (const key of keysOf(v.value))
        if (matches(pattern, key)) v.descend(schema, `/patternProperties/${pattern}`, key);
    }
  },
  properties(v, schemas: Properties) {
    for (const key of Object.keys(schemas)) {
      const isLeftOut = !has(v.value, key) || (v.value[key] === undefined && !v.schema.required?.includes(key));
      if (!isLeftOut) v.descend(schemas[key], `/properties/${key}`, key);
    }
  },
  propertyNames(v, schema: Schema, keyword) {
    const { evaluated } = v;
    v.evaluated = [];
    const refused = keysOf(v.value).filter((key) => !v.descend(schema, `/${keyword}`, key, key));
    v.evaluated = evaluated;
    if (refused.length > 0) v.fail(keyword, { [keyword]: refused }, `property names ${refused.join(", ")} are invalid`);
  },
  minProperties: size("properties", (value) => keysOf(value).length),
  maxProperties: size("properties", (value) => keysOf(value).length),
};

const leadingItems: Keyword = (v, schemas: Schema[], keyword) => {
  for (const [i, schema] of schemas.slice(0, v.value.length).entries()) v.descend(schema, `/${keyword}/${i}`, i);
};

const contained = (v: Visit): number[] =>
  [...v.value.keys()].filter((i) => v.scope.accepts(v.schema.contains, v.value[i]));
const tooFew = (v: Visit, params: object): void => v.fail("contains", params, "must contain at least 1 valid item");

const ofArrays: Record<string, Keyword> = {
  additionalItems(v, schema: Schema) {
    if (!Array.isArray(v.schema.items)) return;
    for (let i = v.schema.items.length; i < v.value.length && v.descend(schema, "/additionalItems", i); i++);
  },
  contains(v) {
    const found = contained(v);
    v.evaluated = v.evaluated.concat(found);
    if (found.length === 0 && v.schema.minContains !== 0) tooFew(v, { minContains: 1 });
  },
  items(v, schema: Schema | Schema[], keyword) {
    if (Array.isArray(schema)) leadingItems(v, schema, keyword);
    else for (let i = v.schema.prefixItems?.length ?? 0; i < v.value.length; i++) v.descend(schema, "/items", i);
  },
  maxContains(v, maxContains: number) {
    if ("contains" in v.schema && contained(v).length > maxContains)
      tooFew(v, { minContains: v.schema.minContains ?? 1, maxContains });
  },
  maxItems: size("items", (value) => value.length),
  minContains(v, minContains: number) {
    if ("contains" in v.schema && contained(v).length < minContains) tooFew(v, { minContains });
  },
  minItems: size("items", (value) => value.length),
  prefixItems: leadingItems,
  uniqueItems(v, wanted: boolean) {
    if (!wanted) return;
    const [items, primitives]: [Data[], Set<unknown>] = [v.value, new Set()];
    const repeats = (item: Data, i: number) =>
      isObject(item)
        ? items.findIndex((other) => Equal(item, other)) < i
        : primitives.size === primitives.add(item).size;
    const duplicateItems = items.flatMap((item, i) => (repeats(item, i) ? [i] : []));
    if (duplicateItems.length > 0) v.fail("uniqueItems", { duplicateItems }, "must not have duplicate items");
  },
};

const ofStrings: Record<string, Keyword> = {
  maxLength: size("characters", length),
  minLength: size("characters", length),
  format: (v, format: string) =>
    hasFormat(v.value, format) || v.fail("format", { format }, `must match format "${format}"`),
  pattern: (v, pattern: string) =>
    matches(pattern, v.value) || v.fail("pattern", { pattern }, `must match pattern "${pattern}"`),
};

const divides = (step: number | bigint, value: number | bigint): boolean =>
  typeof value === "number" && typeof step === "number" ? isMultiple(value, step) : BigInt(value) % BigInt(step) === 0n;

const ofNumbers: Record<string, Keyword> = {
  exclusiveMaximum: bound("<", (value, limit) => value < limit),
  exclusiveMinimum: bound(">", (value, limit) => value > limit),
  maximum: bound("<=", (value, limit) => value <= limit),
  minimum: bound(">=", (value, limit) => value >= limit),
  multipleOf: (v, multipleOf: number) =>
    divides(multipleOf, v.value) || v.fail("multipleOf", { multipleOf }, `must be multiple of ${multipleOf}`),
};

const branches = (v: Visit, schemas: Schema[], keyword: string): Visit[] =>
  schemas.map((schema, i) => v.attempt(schema, `/${keyword}/${i}`));

const unevaluated =
  (what: string, keys: (value: Data) => (string | number)[]): Keyword =>
  (v, schema: Schema, keyword) => {
    const seen = new Set(v.evaluated);
    const refused = keys(v.value).filter((key) => !seen.has(key) && !v.scope.accepts(schema, v.value[key]));
    if (refused.length > 0) v.fail(keyword, { [keyword]: refused }, `must not have unevaluated ${what}`);
    else v.evaluated = v.evaluated.concat(keys(v.value));
  };

const ofAll: Record<string, Keyword> = {
  $ref: (v, reference: string) => v.adopt(v.follow(reference)),
  const: (v, allowedValue) =>
    Equal(v.value, allowedValue) || v.fail("const", { allowedValue }, "must be equal to constant"),
  enum(v, allowedValues: Data[]) {
    if (allowedValues.some((allowed) => Equal(v.value, allowed))) return;
    v.fail("enum", { allowedValues }, "must be equal to one of the allowed values");
  },
  if(v, schema: Schema) {
    const condition = v.attempt(schema, "/if");
    const failingKeyword = condition.passed ? "then" : "else";
    const consequence = v.attempt(v.schema[failingKeyword] ?? true, `/${failingKeyword}`);
    if (condition.passed) v.adopt(condition);
    if (consequence.passed || !condition.passed) v.adopt(consequence);
    if (!consequence.passed) v.fail("if", { failingKeyword }, `must match "${failingKeyword}" schema`);
  },
  not: (v, schema: Schema) => v.scope.accepts(schema, v.value) && v.fail("not", {}, "must not be valid"),
  allOf(v, schemas: Schema[], keyword) {
    for (const branch of branches(v, schemas, keyword)) v.adopt(branch);
  },
  anyOf(v, schemas: Schema[], keyword) {
    const tried = branches(v, schemas, keyword);
    const passed = tried.filter((branch) => branch.passed);
    for (const branch of passed.length > 0 ? passed : tried) v.adopt(branch);
    if (passed.length === 0) v.fail(keyword, {}, "must match a schema in anyOf");
  },
  oneOf(v, schemas: Schema[], keyword) {
    const tried = branches(v, schemas, keyword);
    const passingSchemas = tried.flatMap((branch, i) => (branch.passed ? [i] : []));
    for (const branch of tried) if (branch.passed || passingSchemas.length === 0) v.adopt(branch);
    if (passingSchemas.length !== 1) v.fail(keyword, { passingSchemas }, "must match exactly one schema in oneOf");
  },
  unevaluatedItems: unevaluated("items", (value) => (Array.isArray(value) ? [...value.keys()] : [])),
  unevaluatedProperties: unevaluated("properties", (value) => (isRecord(value) ? keysOf(value) : [])),
  "~refine"(v, refinements: { check(value: Data): boolean; error(value: Data): string }[], keyword) {
    for (const [index, { check, error }] of v.passed ? refinements.entries() : []) {
      const message = check(v.value) ? undefined : error(v.value);
      if (message !== undefined) v.fail(keyword, { index, message }, message);
    }
  },
};

const [objects, arrays, strings, numbers, others] = [ofObjects, ofArrays, ofStrings, ofNumbers, {}].map((own) =>
  Object.entries<Keyword>({ type, ...own, ...ofAll }),
);

export function keywordsFor(value: Data): [string, Keyword][] {
  if (typeof value === "string") return strings;
  if (Number.isFinite(value) || typeof value === "bigint") return numbers;
  return Array.isArray(value) ? arrays : isObject(value) ? objects : others;
}
