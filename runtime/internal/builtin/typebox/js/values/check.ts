// One visit of a schema to a value. The keywords themselves are in keywords.ts.
import type { Properties, Schema } from "../typebox.ts";
import { type Data, isObject, Pointer } from "./data.ts";
import { keywordsFor } from "./keywords.ts";

export type Problem = { keyword: string; schemaPath: string; instancePath: string; params: object; message: string };

/** TypeBox reports no more problems than this. */
const MAX_PROBLEMS = 8;

/** Where references are looked up: among named schemas, and then within the root. */
export class Scope {
  constructor(
    readonly named: Properties,
    readonly root: Schema,
  ) {}

  resolve(reference: string): Schema | undefined {
    if (Object.hasOwn(this.named, reference)) return this.named[reference];
    if (reference === "#" || reference.startsWith("#/"))
      return Pointer.Get(this.root, decodeURIComponent(reference.slice(1)));
    const search = (at: Data): Schema | undefined => {
      if (!isObject(at)) return undefined;
      if (at.$id === reference || (at.$anchor && `#${at.$anchor}` === reference)) return at;
      return Object.values(at).reduce<Schema | undefined>((found, child) => found ?? search(child), undefined);
    };
    return search(this.root);
  }

  accepts(schema: Schema | boolean, value: Data): boolean {
    return new Visit(this, schema, value, "#", "", 1).passed;
  }

  problems(schema: Schema, value: Data): Problem[] {
    return new Visit(this, schema, value, "#", "", MAX_PROBLEMS).problems.slice(0, MAX_PROBLEMS);
  }
}

export class Visit {
  problems: Problem[] = [];
  /** The keys or indices that some keyword has accepted, for unevaluatedProperties and unevaluatedItems. */
  evaluated: (string | number)[] = [];
  schema: Schema;

  constructor(
    readonly scope: Scope,
    schema: Schema | boolean,
    readonly value: Data,
    readonly schemaPath: string,
    readonly instancePath: string,
    readonly limit: number,
  ) {
    this.schema = isObject(schema) ? (schema as Schema) : {};
    if (schema === false) this.fail("boolean", {}, "schema is false");
    for (const [keyword, apply] of keywordsFor(value)) {
      if (this.schema[keyword] !== undefined && !this.isFull) apply(this, this.schema[keyword], keyword);
    }
  }

  get passed(): boolean {
    return this.problems.length === 0;
  }

  get isFull(): boolean {
    return this.problems.length >= this.limit;
  }

  fail(keyword: string, params: object, message: string): void {
    this.problems.push({ keyword, schemaPath: this.schemaPath, instancePath: this.instancePath, params, message });
  }

  /** Tries another schema on the same value. Nothing comes of it unless it is adopted. */
  attempt(schema: Schema | boolean, step: string): Visit {
    return new Visit(this.scope, schema, this.value, this.schemaPath + step, this.instancePath, this.limit);
  }

  /** The paths of a referenced schema start from itself. */
  follow(reference: string): Visit {
    return new Visit(
      this.scope,
      this.scope.resolve(reference) ?? false,
      this.value,
      "#",
      this.instancePath,
      this.limit,
    );
  }

  adopt(other: Visit): void {
    this.problems.push(...other.problems);
    if (other.passed) this.evaluated = this.evaluated.concat(other.evaluated);
  }

  /** Applies a schema to one property or item, and tells whether it passed. */
  descend(schema: Schema | boolean, step: string, key: string | number, value: Data = this.value[key]): boolean {
    if (this.isFull) return true;
    const inner = new Visit(
      this.scope,
      schema,
      value,
      this.schemaPath + step,
      `${this.instancePath}/${key}`,
      this.limit,
    );
    if (inner.passed) this.evaluated.push(key);
    else this.problems.push(...inner.problems);
    return inner.passed;
  }
}
