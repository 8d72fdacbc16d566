import { Type } from "typebox";
import DefaultCompile, { Compile, Validator } from "typebox/compile";
import DefaultValue, {
  AssertError,
  Check,
  CreateError,
  DecodeError,
  EncodeError,
  ParseError,
  Value,
} from "typebox/value";

const [text, number] = [Type.String(), Type.Number()];

const keywords = [
  [
    { required: ["a", "b"], properties: { "c/~": text }, additionalProperties: false },
    { "c/~": 1, y: 2 },
  ],
  [
    { minProperties: 9, maxProperties: 0, propertyNames: { maxLength: 0 }, patternProperties: { "^x": text } },
    { x: 1 },
  ],
  [{ additionalProperties: text, dependencies: { y: ["z"] }, dependentSchemas: { y: { required: ["k"] } } }, { y: 1 }],
  [{ dependentRequired: { y: ["z"] }, required: ["toString", "constructor"] }, { y: 1 }],
  [{ type: ["string", "null"], minimum: 5, maximum: 0, exclusiveMinimum: 5, exclusiveMaximum: 0, multipleOf: 2 }, 3],
  [{ const: [1], enum: [{}], not: {}, allOf: [text], oneOf: [number, number] }, 3],
  [JSON.parse('{"if": {}, "then": {"type": "string"}}'), 3],
  [{ oneOf: [text, text], if: text, else: text }, 1],
  [{ minLength: 5, maxLength: 0, pattern: "^\\p{Lu}", format: "email" }, "a"],
  [
    { items: [text], additionalItems: false, minItems: 5, uniqueItems: true, contains: text, minContains: 2 },
    [1, 1, 2],
  ],
  [{ contains: number, maxContains: 1, maxItems: 1 }, [1, 2]],
  [{ uniqueItems: true }, [{ a: [1] }, { a: [1] }, {}]],
  [{ prefixItems: [text], items: text }, [1, 2]],
  [
    { allOf: [{ properties: { a: number } }], unevaluatedProperties: false },
    { a: 1, b: 1 },
  ],
  [{ prefixItems: [number], unevaluatedItems: false }, [1, 2]],
  [
    {
      $defs: { a: text, b: { $anchor: "b", ...text } },
      items: [{ $ref: "#/$defs/a" }, { $ref: "#b" }, { $ref: "no" }],
    },
    [1, 1, 1],
  ],
  [Type.Refine(text, () => false), "a"],
  [
    Type.Refine(
      text,
      () => false,
      (value) => `not ${value}`,
    ),
    "a",
  ],
  [Type.Array(text), Array(20).fill(1)],
  [Type.Object({ a: Type.Optional(text), b: Type.Any(), c: text }), { a: undefined, b: undefined, c: undefined }],
  [Type.Object({ x: Type.Optional(Type.This()) }), { x: { x: 1 } }],
  [
    Type.Tuple([number, number, Type.Void(), Type.Object({}), { type: "odd" }]),
    [Number.NaN, Infinity, null, new Date(0), 1],
  ],
  [
    Type.Tuple([Type.BigInt({ minimum: 2n }), Type.Symbol(), Type.Function([], text), Type.Constructor([], text)]),
    [1n, 1, 1, () => 1],
  ],
  [{ items: { maxLength: 1 } }, ["👨‍👩‍👧", "😀", "e\u0301", "ab"]],
  [{ items: { multipleOf: 0.1 } }, [0.3, 7, 0.35]],
];

const formats = {
  "date-time": ["2020-02-29T10:00:00Z", "2020-02-29T10:00:00", "2021-02-29T10:00:00+01:00"],
  date: ["2020-02-29", "2020-13-01"],
  time: ["10:00:00Z", "25:00:00Z"],
  duration: ["P1DT2H", "1D"],
  email: ["a.b@c.org", "a@", "a b@c.org"],
  hostname: ["a-b.example", "-a"],
  ipv4: ["10.0.0.1", "10.0.0.256"],
  ipv6: ["::1", ":1"],
  uri: ["https://example.org/a?b#c", "/a", "mailto:a@b.c"],
  url: ["https://example.org/a", "example"],
  uuid: ["0190a8a0-0000-7000-8000-000000000000", "0190"],
  regex: ["a(?=b)", "("],
  "json-pointer": ["/a~0", "a"],
  unheard: ["x"],
};

export default async ({ log, attempt }) => {
  for (const [i, [schema, value]] of keywords.entries())
    log(`keywords ${i}`, Check(schema, value), Value.Errors(schema, value));
  for (const [format, samples] of Object.entries(formats))
    log(format, ...samples.map((sample) => Check({ format }, sample)));
  log(
    "named schemas",
    DefaultValue.Check({ X: text }, Type.Ref("X"), "a"),
    Compile({ X: text }, Type.Ref("X")).Check(1),
  );

  const loose = [
    "1",
    "1.5",
    " 1",
    "",
    "abc",
    "true",
    "TRUE",
    "0",
    "null",
    "undefined",
    "1n",
    "0x10",
    0,
    1,
    2,
    1.5,
    true,
    null,
    undefined,
    1n,
    [1],
    {},
  ];
  const scalars = ["String", "Number", "Integer", "Boolean", "Null", "Undefined", "BigInt"].map((kind) => Type[kind]());
  for (const schema of [
    ...scalars,
    Type.Literal(1),
    Type.Array(number),
    Type.Union([number, Type.Boolean()]),
    { type: "number" },
  ]) {
    log(`convert to ${JSON.stringify(schema)}`, ...loose.map((value) => Value.Convert(schema, value)));
  }

  const settings = Type.Object({
    a: Type.Number({ default: 1 }),
    b: Type.Optional(Type.Object({ c: Type.String({ default: () => "x" }) }, { default: {} })),
  });
  const tagged = Type.Object({
    a: Type.Array(
      Type.Codec(number)
        .Decode((n) => `#${n}`)
        .Encode((tag) => Number(tag.slice(1))),
    ),
  });
  const failure = (run) => {
    try {
      return run();
    } catch (error) {
      return [
        error.message,
        error.cause,
        [AssertError, ParseError, DecodeError, EncodeError].map((kind) => error instanceof kind),
      ];
    }
  };
  for (const [name, schema] of Object.entries({ settings, tagged })) {
    const validator = DefaultCompile(schema);
    log(
      name,
      Value.HasCodec(schema),
      validator instanceof Validator,
      validator.Type() === schema,
      validator.Context(),
      validator.Create(),
    );
    for (const source of ['{"a":2,"z":1}', '{"a":"2"}', '{"a":["#1"]}', "{}"]) {
      for (const operation of ["Parse", "Decode", "Encode", "Default", "Clean", "Convert", "Errors"]) {
        const outcomes = [
          () => Value[operation](schema, JSON.parse(source)),
          () => validator[operation](JSON.parse(source)),
        ];
        if (operation !== "Encode" || name !== "tagged" || source.includes("#"))
          log(`${operation} ${source}`, ...outcomes.map(failure));
      }
    }
  }
  log(
    "assert",
    Value.Assert(text, ""),
    failure(() => Value.Assert(text, 1)),
  );
  await attempt("create", () =>
    Promise.resolve(Type.Never())
      .then(Value.Create)
      .catch((error) => error instanceof CreateError),
  );

  const [before, after] = [
    { a: 1, b: [1, 2, 3], c: 1, e: [0] },
    { a: 2, b: [1], d: {}, e: [1, 2] },
  ];
  const edits = Value.Diff(before, after);
  log("diff", edits, Value.Patch(before, edits), before, Value.Patch(1, Value.Diff(1, [])));
  log(
    "equal",
    Value.Equal(before, Value.Clone(before)),
    Value.Equal(before, after),
    Value.Equal([], {}),
    Value.Equal({ a: undefined }, {}),
  );
  log(
    "clone",
    Value.Clone({ m: new Map([[1, [2]]]), s: new Set([1]), u: Uint8Array.of(1), d: new Date(5) }),
    Type.IsString(Value.Clone(text)),
  );
  const { Get, Has, Set: put, Delete, Indices } = Value.Pointer;
  log("pointer", Get(before, "/b/1"), Get(before, "/x/y"), Has(before, "/a"), Has(before, "/x"), Indices("/a~1b/~0"));
  log("pointer changes", put({ a: {} }, "/a/b", 1), Delete({ a: [1, 2] }, "/a/0"));
};
