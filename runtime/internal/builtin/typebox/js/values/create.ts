import { evaluate } from "../builders/algebra.ts";
import type { Schema } from "../typebox.ts";
import type { Scope } from "./check.ts";
import type { Data } from "./data.ts";
import { defaultOf, targetOf } from "./reshape.ts";

export class CreateError extends Error {
  constructor(
    readonly type: Schema,
    message: string,
  ) {
    super(message);
  }
}

/** The simplest value of a schema. */
export function create(scope: Scope, schema: Schema): Data {
  if ("default" in schema) return defaultOf(schema);
  const of = (part: Schema) => create(scope, part);
  const refuse = (what: string): never => {
    throw new CreateError(schema, `Give a default to ${what}; no value can be worked out for it`);
  };
  switch (schema["~kind"]) {
    case "Boolean":
      return false;
    case "Null":
      return null;
    case "Symbol":
      return Symbol();
    case "Literal":
      return schema.const;
    case "Number":
    case "Integer":
      return schema.exclusiveMinimum === undefined ? (schema.minimum ?? 0) : schema.exclusiveMinimum + 1;
    case "BigInt":
      return schema.exclusiveMinimum === undefined ? BigInt(schema.minimum ?? 0) : BigInt(schema.exclusiveMinimum) + 1n;
    case "String":
      return schema.pattern || schema.format
        ? refuse("a string with a pattern or format")
        : " ".repeat(schema.minLength ?? 0);
    case "Array":
      return schema.uniqueItems
        ? refuse("an array of unique items")
        : Array.from({ length: schema.minItems ?? 0 }, () => of(schema.items));
    case "Tuple":
      return schema.items.map(of);
    case "Object":
      return Object.fromEntries((schema.required ?? []).map((key: string) => [key, of(schema.properties[key])]));
    case "Record":
      return schema.minProperties ? refuse("a record with minProperties") : {};
    case "Union":
      return schema.anyOf.length > 0 ? of(schema.anyOf[0]) : refuse("an empty union");
    case "TemplateLiteral":
      return evaluate(schema)["~kind"] === "String" ? refuse("a template of endless strings") : of(evaluate(schema));
    case "Enum":
    case "Intersect":
      return of(evaluate(schema));
    case "Cyclic":
    case "Ref":
      return of(targetOf(scope, schema));
    case "Function":
      return () => of(schema.returnType);
    case "Constructor":
      return class {
        constructor() {
          Object.assign(this, of(schema.instanceType));
        }
      };
    case "Never":
      return refuse("a schema that nothing matches");
  }
}
