import Default, * as named from "typebox";
import { chooser, EFFORT } from "../../parity/js/random.mjs";
import { build, recipes } from "./lib/recipes.mjs";

const { Type } = named;

const fixed = `
  BigInt({title:'t'}); Symbol(); Void(); Literal(null); String({type:'x'}); Obj({a:String()},{required:[]}); Immutable(Arr(String()))
  Obj({a:Optional({type:'string'}),b:Optional(Unsafe({a:1})),c:Readonly(Optional(String()))}); Ref('X',{title:'t'}); This()
  Function([String()],Number(),{title:'t'}); Constructor([String()],Obj({})); Record(Boolean(),Null()); Record(Any(),Null())
  Record(Union([Literal('a'),Number()]),Null()); Record(Unsafe({enum:['a']}),Null()); RecordKey(Record(Integer(),Null()))
  RecordKey(Record(String(),Null())); RecordPattern(Record(Number(),Null())); RecordValue(Record(String(),Null()))
  KeyOf(Arr(Null())); KeyOf(Tuple([Null(),Null()])); KeyOf(Record(String(),Null())); KeyOf(Obj({1:Null()})); KeyOf(String())
  Index(Arr(Null()),Number()); Index(Tuple([Null(),String()]),Literal(1)); Index(Tuple([Null(),String()]),Number())
  Pick(Obj({a:Null(),b:Null()}),Literal('a')); Omit(Obj({a:Null(),b:Null()}),KeyOf(Obj({a:Null()}))); Partial(String())
  Partial(Cyclic({N:Obj({a:Ref('N')})},'N')); Pick(Cyclic({N:Obj({a:Null(),b:Null()})},'N'),['a']); ReadonlyObject(Arr(Null()))
  TemplateLiteral('a.\${boolean}\${integer}\${bigint}\${"x"|"y"}'); TemplateLiteral([Enum(['a','b']),TemplateLiteral('\${1|2}')])
  Uppercase(TemplateLiteral('a\${1|2}')); Extract(Union([Obj({a:Null()}),Obj({b:Null()}),Arr(Null())]),Obj({a:Any()}))
  Refine(String(),()=>true); Codec(String()).Decode((x)=>x).Encode((x)=>x); Decode(String(),(x)=>x); Encode(String(),(x)=>x)
`;

export default async ({ log, attempt }) => {
  log("every way in", Default.String(), named.Object({ a: named.Optional(named.Null()) }));
  const guards = (
    "Any Array BigInt Boolean Codec Constructor Cyclic Enum Function Immutable Integer Intersect Literal Never Null Number Object " +
    "Optional Readonly Record Ref Refine Schema String Symbol TemplateLiteral This Tuple Undefined Union Unknown Unsafe Void"
  ).split(" ");
  const { schema } = recipes(chooser(1327));
  const random = Array.from({ length: 300 * EFFORT }, (_, i) => schema(1 + (i % 2)));
  for (const recipe of [...fixed.trim().split(/\s*[;\n]\s*/), ...random]) {
    await attempt(recipe, () => {
      const made = build(Type, recipe);
      const kinds = guards.filter((kind) => Type[`Is${kind}`](made));
      return [JSON.stringify(made)?.replaceAll('"', "'"), kinds.join(" "), Type.IsKind(made, "Object")];
    });
  }
};
