import { lacking } from "native:typebox";
import type { Properties, Schema } from "../typebox.ts";
import type { Data } from "../values/data.ts";
import Value from "./value.ts";

/** A schema with the operations of Value. No code is generated: here that would cost more than it saved. */
class Validator {
  #named: Properties;
  #schema: Schema;

  constructor(named: Properties, schema: Schema) {
    this.#named = named;
    this.#schema = schema;
  }

  IsAccelerated(): boolean {
    return false;
  }

  Context(): Properties {
    return this.#named;
  }

  Type(): Schema {
    return this.#schema;
  }

  Check(value: Data): boolean {
    return Value.Check(this.#named, this.#schema, value);
  }

  Errors(value: Data): object[] {
    return Value.Errors(this.#named, this.#schema, value);
  }

  Parse(value: Data): Data {
    return Value.Parse(this.#named, this.#schema, value);
  }

  Clean(value: Data): Data {
    return Value.Clean(this.#named, this.#schema, value);
  }

  Convert(value: Data): Data {
    return Value.Convert(this.#named, this.#schema, value);
  }

  Default(value: Data): Data {
    return Value.Default(this.#named, this.#schema, value);
  }

  Create(): Data {
    return Value.Create(this.#named, this.#schema);
  }

  // Without a codec these two mend nothing, unlike those of Value.
  Decode(value: Data): Data {
    return Value.HasCodec(this.#named, this.#schema)
      ? Value.Decode(this.#named, this.#schema, value)
      : this.Parse(value);
  }

  Encode(value: Data): Data {
    return Value.HasCodec(this.#named, this.#schema)
      ? Value.Encode(this.#named, this.#schema, value)
      : this.Parse(value);
  }
}

const Compile = (first: Schema, second?: Schema): Validator =>
  second === undefined ? new Validator({}, first) : new Validator(first, second);

// The default export is Compile, and so the module is a function too.
const exported = Object.assign((first: Schema, second?: Schema) => Compile(first, second), { Compile, Validator });

export default Object.setPrototypeOf(
  exported,
  Object.setPrototypeOf(lacking("typebox/compile"), Function.prototype),
) as typeof exported;
