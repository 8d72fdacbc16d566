// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are TypeBox's templates
// Random calls of TypeBox's builders, as source text, and random values to try them on.
export function recipes({ below, pick, some }) {
  const list = (least, most, make) => `[${some(least, most, make).join(",")}]`;
  const options = (...choices) => pick(["", "", ",{title:'t'}", ...choices.map((choice) => `,${choice}`)]);
  const only = (...choices) => options(...choices).slice(1);
  const literal = () => `Literal(${pick(["'a'", "'b'", "'1'", "0", "1", "true"])})`;
  const names = () => list(0, 3, () => pick(["'a'", "'b'", "'c'"]));
  const leaf = () =>
    pick([
      literal,
      () => `String(${only("{minLength:1}", "{maxLength:1}", "{pattern:'^a'}", "{default:'d'}", "{format:'email'}")})`,
      () => `Number(${only("{minimum:1}", "{exclusiveMaximum:2}", "{multipleOf:0.5}", "{default:7}")})`,
      () => `Integer(${only("{maximum:1}", "{exclusiveMinimum:0}")})`,
      () => `Boolean(${only("{default:true}")})`,
      () => `${pick(["Null", "Null", "Any", "Unknown", "Never", "Undefined"])}(${only()})`,
      () => `Enum(${pick(["['a','b']", "[1,'a']", "{A:0,0:'A',B:'b'}"])}${options()})`,
    ])();
  const property = (depth) =>
    pick([(s) => s, (s) => s, (s) => `Optional(${s})`, (s) => `Optional(${s})`, (s) => `Readonly(${s})`])(
      schema(depth),
    );
  const properties = (depth) =>
    `{${["a", "b", "c"].flatMap((key) => (below(2) ? [`${key}:${property(depth)}`] : []))}}`;
  const object = (depth) =>
    `Obj(${properties(depth)}${options("{additionalProperties:false}", "{minProperties:1}", "{default:{}}")})`;
  const objects = (depth) =>
    pick([object, object, () => `${pick(["Union", "Intersect"])}(${list(2, 2, () => object(0))})`])(depth);
  const members = () => `Union(${list(1, 3, leaf)})`;
  const template = () =>
    `TemplateLiteral(${pick(["'a${1|2}'", "'${string}b'", "'${number}'", list(1, 2, () => pick([literal(), "Boolean()"]))])}${options()})`;
  const key = () =>
    pick([
      "String()",
      "Integer()",
      "Number()",
      "String({pattern:'^a'})",
      "Enum(['a','b'])",
      `Union(${list(1, 2, literal)})`,
      template(),
    ]);

  function schema(depth) {
    if (depth === 0) return leaf();
    const inner = () => schema(below(depth));
    return pick([
      () => object(depth - 1),
      () => object(depth - 1),
      () => object(depth - 1),
      () => `Arr(${inner()}${options("{minItems:1}", "{maxItems:1}", "{uniqueItems:true}")})`,
      () => `Tuple(${list(0, 2, inner)}${options()})`,
      () => `Union(${list(1, 3, inner)}${options()})`,
      () => `Intersect(${list(1, 2, () => object(0))}${options("{unevaluatedProperties:false}")})`,
      () => `Record(${key()},${inner()}${options("{additionalProperties:false}")})`,
      () => `Unsafe(${pick(["{type:'string',enum:['a']}", "{type:['number','null']}"])})`,
      () =>
        `${pick(["Partial", "Required", "KeyOf", "ReadonlyObject", "Evaluate"])}(${objects(depth - 1)}${options()})`,
      () => `${pick(["Pick", "Omit", "Index"])}(${objects(depth - 1)},${names()}${options()})`,
      () => `${pick(["Exclude", "Extract"])}(${members()},${pick([leaf, members])()}${options()})`,
      () =>
        `${pick(["NonNullable", "Evaluate", "Uppercase", "Lowercase", "Capitalize", "Uncapitalize"])}(${members()}${options()})`,
      () => `Interface(${list(0, 2, () => object(0))},${properties(0)}${options()})`,
      () => `Cyclic({N:Obj({a:Optional(Ref('N')),b:${leaf()}})},'N'${options()})`,
      () => `With(${inner()},{description:'d'})`,
      template,
    ])();
  }

  const scalar = () => pick(["a", "b", "1", "a1", "", "true", "a@b.co", 0, 1, 1.5, 2, true, false, null]);
  const value = (depth) =>
    depth === 0
      ? scalar()
      : pick([
          scalar,
          () => some(0, 2, () => value(depth - 1)),
          ...Array(3).fill(() => Object.fromEntries(some(0, 4, () => [pick("aabbc1z"), value(below(depth))]))),
        ])();
  return { schema, value };
}

/** Runs a recipe, in which Obj and Arr stand for Object and Array. */
export function build(Type, recipe) {
  const builders = { ...Type, Obj: Type.Object, Arr: Type.Array };
  const used = [...new Set(recipe.match(/[A-Z]\w+(?=\()/g))];
  return new Function(...used, `return ${recipe}`)(...used.map((name) => builders[name]));
}
