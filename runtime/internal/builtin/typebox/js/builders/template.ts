import { create, type Schema, Type } from "../typebox.ts";

export const INTEGER = "-?(?:0|[1-9][0-9]*)";
export const NUMBER = `${INTEGER}(?:\\.[0-9]+)?`;
const NOTHING = "(?!)";

const placeholders: Record<string, () => Schema> = {
  string: Type.String,
  number: Type.Number,
  integer: Type.Integer,
  bigint: Type.BigInt,
  boolean: Type.Boolean,
};

function parseMember(source: string): Schema {
  if (Object.hasOwn(placeholders, source)) return placeholders[source]();
  if (/^(["']).*\1$/.test(source)) return Type.Literal(source.slice(1, -1));
  if (source === "true" || source === "false") return Type.Literal(source === "true");
  return new RegExp(`^${NUMBER}$`).test(source) ? Type.Literal(Number(source)) : Type.Never();
}

function parse(template: string): Schema[] {
  return template.split(/\$\{(.*?)\}/).map((piece, i) => {
    if (i % 2 === 0) return Type.Literal(piece);
    const members = piece.split("|").map((member) => parseMember(member.trim()));
    return members.length === 1 ? members[0] : Type.Union(members);
  });
}

// TypeBox leaves literal text unescaped, so a dot in it matches any character.
function patternOf(part: Schema): string {
  switch (part["~kind"]) {
    case "Literal":
      return String(part.const);
    case "String":
      return ".*";
    case "Number":
      return NUMBER;
    case "Integer":
      return INTEGER;
    case "BigInt":
      return `${INTEGER}n`;
    case "Boolean":
      return "(false|true)";
    case "TemplateLiteral":
      return part.pattern.slice(1, -1);
    case "Enum":
      return `(${part.enum.join("|")})`;
    case "Union":
      return `(${part.anyOf.map(patternOf).join("|")})`;
    default:
      return NOTHING;
  }
}

export function TemplateLiteral(template: string | Schema[], options?: Schema): Schema {
  const parts = typeof template === "string" ? parse(template) : template;
  return create("TemplateLiteral", { type: "string", pattern: `^${parts.map(patternOf).join("")}$`, ...options });
}

/** Spells out every string that a pattern of text and groups matches. */
function expand(pattern: string): string[] {
  const group = [...pattern.matchAll(/\(([^()]*)\)/g)].at(-1);
  if (!group) return [pattern];
  const [before, after] = [pattern.slice(0, group.index), pattern.slice(group.index + group[0].length)];
  return [...new Set(group[1].split("|").flatMap((choice) => expand(before + choice + after)))];
}

/** Flattens unions, enums and finite templates into their members. Any other schema is its own only member. */
export function alternativesOf(schema: Schema): Schema[] {
  switch (schema["~kind"]) {
    case "Union":
      return schema.anyOf.flatMap(alternativesOf);
    case "Enum":
      return schema.enum.map((value: unknown) => Type.Literal(value));
    case "TemplateLiteral":
      if ([".*", INTEGER, NOTHING].some((open) => schema.pattern.includes(open))) return [Type.String()];
      return expand(schema.pattern.slice(1, -1)).map((text) => Type.Literal(text));
    default:
      return [schema];
  }
}
