import { validateToolArguments } from "@earendil-works/pi-ai/compat";
import { Type } from "typebox";
import { chooser, EFFORT } from "../../../builtin/parity/js/random.mjs";
import { build, recipes } from "../../../builtin/typebox/testdata/lib/recipes.mjs";

/** The arguments that a tool would get, or "refused". */
function outcome(property, value) {
  const parameters = {
    type: "object",
    ...(!property["~optional"] && { required: ["v"] }),
    properties: { v: property },
  };
  try {
    return JSON.stringify(validateToolArguments({ name: "t", parameters }, { name: "t", arguments: { v: value } }));
  } catch (error) {
    return error.message.startsWith('Validation failed for tool "t":\n  - ') ? "refused" : "broken";
  }
}

const slips = [
  "1",
  "1.5",
  " 1 ",
  "",
  " ",
  "abc",
  "true",
  "TRUE",
  "false",
  "0",
  "null",
  "undefined",
  "0x10",
  "1e2",
  "1_0",
  "Infinity",
  "[1]",
  '{"a":1}',
  "[",
  0,
  1,
  2,
  1.5,
  1e21,
  true,
  false,
  null,
  [],
  [1],
  ["1"],
  {},
  { a: "1" },
];

const schemas = `
  String(); Number(); Integer(); Boolean(); Null(); Literal(1); Literal('1'); Literal(true); Enum([1,'true']); Unsafe({const:1}); Any()
  Optional(String()); Optional(Number()); Optional(Boolean()); Optional(Arr(String())); Optional(Union([String(),Null()]))
  Arr(Number()); Arr(String()); Arr(Obj({a:Number()})); Tuple([Number()]); Obj({a:Optional(Number())}); Record(String(),Number())
  Union([Number(),Boolean()]); Union([Boolean(),Number()]); Union([String(),Null()]); Union([Arr(Number()),Number()])
  Unsafe({type:['number','null']}); Unsafe({type:['boolean','string']}); Unsafe({oneOf:[{type:'integer'},{type:'boolean'}]})
  Number({minimum:1}); Number({default:3}); String({format:'email'}); String({format:'odd'}); String({pattern:'^(?!a)\\\\d'})
  Unsafe({type:'string',nullable:true}); Unsafe({type:'string',required:true}); Unsafe({type:'odd'}); Unsafe({type:'string',enum:['1','1']})
  Unsafe({type:'number',minimum:0,exclusiveMinimum:true}); Unsafe({$ref:'#/$defs/none'}); Unsafe({type:'string',pattern:'^\\\\-?[\\\\w-.]'})
  Unsafe({type:'string',description:7,examples:'a',$id:'x#y',$schema:'none'}); Union([]); Unsafe({type:'string',pattern:'('})
`;

export default ({ log }) => {
  for (const recipe of schemas.trim().split(/\s*[;\n]\s*/)) {
    const taken = slips
      .map((slip) => [JSON.stringify(slip), outcome(build(Type, recipe), slip)])
      .filter(([, result]) => result !== "refused");
    log(
      recipe,
      taken
        .map(([slip, result]) =>
          result === `{"v":${slip}}` ? slip : `${slip}>${result.replace(/^\{"v":(.*)\}$/, "$1")}`,
        )
        .join(" ")
        .replaceAll('"', "'"),
    );
  }
  const { schema, value } = recipes(chooser(10));
  for (let round = 0; round < 150 * EFFORT; round++) {
    const recipe = schema(round % 3).replaceAll("Undefined", "Null"); // JSON has no undefined
    log(recipe);
    for (const sample of Array.from({ length: 8 }, (_, i) => value(i % 3))) {
      const result = outcome(build(Type, recipe), sample);
      if (result !== "refused") log(`  ${JSON.stringify(sample)} gives ${result}`);
    }
  }
};
