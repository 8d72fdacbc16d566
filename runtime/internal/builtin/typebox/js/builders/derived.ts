// Builders that compute a schema from others, as TypeScript's utility types do.
import { type Properties, type Schema, Type } from "../typebox.ts";
import { evaluate, intersect, kindOf, mergeProperties, unite, untagged, within } from "./algebra.ts";
import { RecordKey, RecordValue, With } from "./structures.ts";
import { alternativesOf } from "./template.ts";

type Keys = Schema | (string | number)[];
type Derive = (schema: Schema, options?: Schema) => Schema;

const target = (cyclic: Schema): Schema => cyclic.$defs[cyclic.$ref];

/** Joins two sets of properties in TypeBox's order. */
function sharedLast(left: Properties, right: Properties): Properties {
  const entries = Object.entries(mergeProperties(left, right, (...both) => intersect(both)));
  const isShared = ([key]: [string, Schema]) => Number(Object.hasOwn(left, key) && Object.hasOwn(right, key));
  return Object.fromEntries(entries.sort((a, b) => isShared(a) - isShared(b)));
}

/** The properties that every value of a schema has. */
function propertiesOf(schema: Schema): Properties {
  switch (kindOf(schema)) {
    case "Object":
      return schema.properties;
    case "Tuple":
      return { ...schema.items };
    case "Cyclic":
      return propertiesOf(target(schema));
    case "Intersect":
      return schema.allOf.map(propertiesOf).reduce(sharedLast, {});
    case "Union": {
      const [first = {}, ...others]: Properties[] = schema.anyOf.map(propertiesOf);
      const shared = Object.keys(first).filter((key) => others.every((other) => Object.hasOwn(other, key)));
      return Object.fromEntries(
        shared.map((key) => [key, others.reduce((all, other) => unite([all, other[key]]), first[key])]),
      );
    }
    default:
      return {};
  }
}

const namesOf = (keys: Keys): string[] =>
  Array.isArray(keys)
    ? keys.map(String)
    : alternativesOf(evaluate(keys)).flatMap((key) => ("const" in key ? [String(key.const)] : []));

const select =
  (wanted: boolean) =>
  (schema: Schema, keys: Keys, options?: Schema): Schema => {
    const names = namesOf(keys);
    const entries = Object.entries(propertiesOf(schema)).filter(([key]) => names.includes(key) === wanted);
    return Type.Object(Object.fromEntries(entries), options);
  };

export const Pick = select(true);
export const Omit = select(false);

function eachProperty(
  change: (property: Schema) => Schema,
  otherwise: (schema: Schema) => Schema = () => Type.Object({}),
): Derive {
  const derive = (schema: Schema): Schema => {
    switch (kindOf(schema)) {
      case "Object":
        return Type.Object(
          Object.fromEntries(Object.entries<Schema>(schema.properties).map(([key, value]) => [key, change(value)])),
        );
      case "Union":
        return Type.Union(schema.anyOf.map(derive));
      case "Intersect":
        return intersect(schema.allOf.map(derive));
      case "Cyclic":
        return With(schema, {
          $defs: { ...schema.$defs, [schema.$ref]: With(derive(target(schema)), { $id: schema.$ref }) },
        });
      default:
        return otherwise(schema);
    }
  };
  return (schema, options) => With(derive(schema), options);
}

export const Partial = eachProperty(Type.Optional);
export const Required = eachProperty((property) => untagged(property, "~optional"));
export const ReadonlyObject = eachProperty(Type.Readonly, (schema) =>
  schema.type === "array" ? Type.Immutable(schema) : schema,
);

export const Evaluate: Derive = (schema, options) => With(evaluate(schema), options);

export const Interface = (bases: Schema[], properties: Properties, options?: Schema): Schema =>
  With(intersect([...bases, Type.Object(properties)]), options);

export const KeyOf: Derive = (schema, options) => {
  if (kindOf(schema) === "Array") return Type.Number(options);
  if (kindOf(schema) === "Record") return With(RecordKey(schema), options);
  const keys = Object.keys(propertiesOf(schema)).map((key) =>
    Type.Literal(/^(0|[1-9]\d*)$/.test(key) ? Number(key) : key),
  );
  return With(unite(keys), options);
};

export function Index(schema: Schema, keys: Keys, options?: Schema): Schema {
  const isNumeric = !Array.isArray(keys) && (kindOf(keys) === "Number" || kindOf(keys) === "Integer");
  const names = namesOf(keys);
  if (kindOf(schema) === "Record") return With(RecordValue(schema), options);
  if (kindOf(schema) === "Array") {
    if (isNumeric || names.some((name) => /^\d+$/.test(name))) return With(schema.items, options);
    return names.includes("length") ? Type.Number(options) : Type.Never(options);
  }
  const properties = propertiesOf(schema);
  const chosen = isNumeric ? Object.keys(properties).filter((key) => /^\d+$/.test(key)) : names;
  return With(unite(chosen.flatMap((name) => (Object.hasOwn(properties, name) ? [properties[name]] : []))), options);
}

const filter =
  (wanted: boolean) =>
  (schema: Schema, other: Schema, options?: Schema): Schema =>
    With(
      unite(
        alternativesOf(evaluate(schema)).filter(
          (member) => (kindOf(member) === "Any" || within(member, other)) === wanted,
        ),
      ),
      options,
    );

export const Extract = filter(true);
export const Exclude = filter(false);
export const NonNullable: Derive = (schema, options) =>
  Exclude(schema, Type.Union([Type.Null(), Type.Undefined()]), options);

function eachText(change: (text: string) => string): Derive {
  const derive = (schema: Schema): Schema => {
    if (kindOf(schema) === "Union") return Type.Union(schema.anyOf.map(derive));
    if (kindOf(schema) === "TemplateLiteral") return derive(evaluate(schema));
    return typeof schema.const === "string" ? Type.Literal(change(schema.const)) : schema;
  };
  return (schema, options) => With(derive(schema), options);
}

export const Uppercase = eachText((text) => text.toUpperCase());
export const Lowercase = eachText((text) => text.toLowerCase());
export const Capitalize = eachText((text) => text.slice(0, 1).toUpperCase() + text.slice(1));
export const Uncapitalize = eachText((text) => text.slice(0, 1).toLowerCase() + text.slice(1));
