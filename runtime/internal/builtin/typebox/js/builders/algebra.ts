// Schemas as sets of values, by TypeScript's rules: subset, union and intersection.
import { copy, type Properties, type Schema, Type } from "../typebox.ts";
import { alternativesOf } from "./template.ts";

export const kindOf = (schema: Schema): string | undefined => schema["~kind"];

export function untagged(schema: Schema, ...tags: string[]): Schema {
  const result = copy(schema);
  for (const tag of tags) delete result[tag];
  return result;
}

/** Whether every value of inner is one of outer. Constraints such as minLength do not count. */
export function within(inner: Schema, outer: Schema): boolean {
  const [from, to] = [kindOf(inner), kindOf(outer)];
  if (to === undefined || to === "Any" || to === "Unknown" || from === "Never") return true;
  if (from === "Union" || from === "Enum" || from === "TemplateLiteral")
    return alternativesOf(inner).every((one) => within(one, outer));
  if (to === "Union" || to === "Enum" || to === "TemplateLiteral")
    return alternativesOf(outer).some((one) => within(inner, one));
  if (to === "Intersect") return outer.allOf.every((part: Schema) => within(inner, part));
  if (from === "Intersect") return within(evaluate(inner), outer);
  switch (to) {
    case "Literal":
      return from === to && inner.const === outer.const;
    case "Number":
      return inner.type === "number" || from === "Integer";
    case "String":
    case "Boolean":
    case "BigInt":
      return from !== undefined && inner.type === outer.type;
    case "Void":
      return from === to || from === "Undefined";
    case "Array":
      return (from === to || from === "Tuple") && [inner.items].flat().every((item) => within(item, outer.items));
    case "Tuple":
      return (
        from === to &&
        inner.minItems === outer.minItems &&
        outer.items.every((item: Schema, i: number) => within(inner.items[i], item))
      );
    case "Object":
      return (
        from === to &&
        Object.entries<Schema>(outer.properties).every(([key, wanted]) => offers(inner.properties[key], wanted))
      );
    case "Record":
      return (
        (from === to || from === "Object") &&
        Object.values<Schema>(inner.patternProperties ?? inner.properties).every((value) =>
          within(value, Object.values<Schema>(outer.patternProperties)[0]),
        )
      );
    default:
      return from !== undefined && from === to && inner.$ref === outer.$ref;
  }
}

function offers(property: Schema | undefined, wanted: Schema): boolean {
  if (!property) return wanted["~optional"] === true;
  return within(property, wanted) && (wanted["~optional"] === true || !property["~optional"]);
}

/** The smallest union of members: those that another covers are dropped, though objects never are. */
export function unite(members: Schema[]): Schema {
  let kept: Schema[] = [];
  for (const member of members.map(evaluate)) {
    const kind = kindOf(member);
    if (kind === "Any" || kind === "Unknown") return member;
    if (kind === "Object") kept.push(member);
    else if (kind !== "Never" && !kept.some((other) => within(member, other))) {
      kept = [...kept.filter((other) => !within(other, member)), member];
    }
  }
  kept = kept.flatMap(alternativesOf);
  return kept.length > 1 ? Type.Union(kept) : (kept[0] ?? Type.Never());
}

export function mergeProperties(
  left: Properties,
  right: Properties,
  merge: (left: Schema, right: Schema) => Schema,
): Properties {
  const merged = { ...left };
  for (const [key, schema] of Object.entries(right))
    merged[key] = Object.hasOwn(left, key) ? merge(left[key], schema) : schema;
  return merged;
}

function intersectProperty(left: Schema, right: Schema): Schema {
  let both = untagged(intersect([left, right]), "~optional", "~readonly");
  if (left["~optional"] && right["~optional"]) both = Type.Optional(both);
  return left["~readonly"] && right["~readonly"] ? Type.Readonly(both) : both;
}

function intersectPair(left: Schema, right: Schema): Schema {
  if (kindOf(left) === "Union") return unite(left.anyOf.map((member: Schema) => intersectPair(member, right)));
  if (kindOf(right) === "Union") return unite(right.anyOf.map((member: Schema) => intersectPair(left, member)));
  if (kindOf(left) === "Never" || kindOf(right) === "Never") return Type.Never();
  if (kindOf(left) === "Any" || kindOf(right) === "Any") return kindOf(left) === "Any" ? left : right;
  if (kindOf(left) === "Object" && kindOf(right) === "Object") {
    return Type.Object(mergeProperties(left.properties, right.properties, intersectProperty));
  }
  if (kindOf(left) === "Object" || kindOf(right) === "Object") return kindOf(left) === "Object" ? left : right;
  if (within(right, left)) return right;
  return within(left, right) ? left : Type.Never();
}

export const intersect = (parts: Schema[]): Schema =>
  parts.length > 0 ? parts.map(evaluate).reduce(intersectPair) : Type.Never();

/** Works out a union or an intersection. */
export function evaluate(schema: Schema): Schema {
  switch (kindOf(schema)) {
    case "Intersect":
      return intersect(schema.allOf);
    case "Union":
      return unite(schema.anyOf);
    case "Enum":
    case "TemplateLiteral":
      return unite(alternativesOf(schema));
    default:
      return schema;
  }
}
