// Writes the checker's types in the spec's notation, and collects the definitions that they name.
import ts from "typescript-api";

/** @typedef {{extends?: string[], fields?: Record<string, string>, is?: string}} Definition */
/** @typedef {{hint: string, depth: number, nesting: number}} Place The hint names an anonymous type that is met there. */

/** Object types further than this from a member or event keep their name and lose their fields. */
const MAX_DEPTH = 2;
const MAX_NESTING = 8;
/** A longer list of strings, such as every key combination, is just `string`. */
const MAX_LITERALS = 24;

const { TypeFlags: T } = ts;
/** @type {[ts.TypeFlags, string][]} */
const PRIMITIVES = [
  [T.Any | T.Unknown, "any"],
  [T.StringLike, "string"],
  [T.NumberLike | T.BigIntLike, "number"],
  [T.BooleanLike, "boolean"],
  [T.Void, "void"],
  [T.Undefined | T.Never, "undefined"],
  [T.Null, "null"],
  [T.NonPrimitive, "object"],
  [T.ESSymbolLike, "ref"],
];

/** @param {string} text */
const grouped = (text) => (/ \| |=>/.test(text) ? `(${text})` : text);
/** @param {string} text */
const identifier = (text) => text.replace(/\W/g, "").replace(/^(?=\d|$)/, "x");
/** @param {Place} place @param {string} [step] @returns {Place} */
const within = (place, step) => ({
  ...place,
  hint: step ? `${place.hint}_${identifier(step)}` : place.hint,
  nesting: place.nesting + 1,
});

/** @param {string[]} alternatives */
export function union(alternatives) {
  /** @param {string} text */
  const rank = (text) => ["null", "undefined"].indexOf(text);
  const distinct = [...new Set(alternatives)].sort().sort((a, b) => rank(a) - rank(b));
  if (distinct.includes("any")) return "any";
  return distinct.length > 1
    ? distinct.map((text) => (text.includes("=>") ? `(${text})` : text)).join(" | ")
    : (distinct[0] ?? "undefined");
}

export class Notation {
  /** @type {Map<string, Definition>} */
  definitions = new Map();
  /** @type {Map<ts.Symbol | ts.Type, string>} */
  #names = new Map();
  /** @type {(() => void)[]} */
  #pending = [];
  #checker;
  #isUpstream;

  /** @param {ts.TypeChecker} checker @param {(file: ts.SourceFile) => boolean} isUpstream */
  constructor(checker, isUpstream) {
    this.#checker = checker;
    this.#isUpstream = isUpstream;
  }

  /** Defines the object types named so far, nearest first, so that each gets its least depth. */
  finish() {
    for (const define of this.#pending) define();
    this.#pending = [];
  }

  /** @param {ts.Type} type @param {Place} place @param {boolean} [optional] @returns {string} */
  type(type, place, optional = false) {
    const checker = this.#checker;
    if (place.nesting > MAX_NESTING) return "any";
    if (type.isStringLiteral() && /^[ -&(-~]*$/.test(type.value)) return `'${type.value}'`;
    const primitive = PRIMITIVES.find(([flags]) => type.flags & flags);
    if (primitive) return primitive[1];
    if (type.isUnion()) return this.#union(type, place, optional);
    if (type.isIntersection() && type.types.some((part) => part.flags & T.StringLike)) return "string";
    if (!(type.flags & (T.Object | T.Intersection))) {
      const constraint = checker.getBaseConstraintOfType(type);
      return constraint && constraint !== type ? this.type(constraint, within(place), optional) : "any";
    }
    if (checker.isArrayType(type) || checker.isTupleType(type)) {
      const items = checker.getTypeArguments(/** @type {ts.TypeReference} */ (type));
      return `${grouped(union(items.map((item) => this.type(item, within(place)))))}[]`;
    }
    if (type.getCallSignatures().length)
      return union(type.getCallSignatures().map((overload) => this.signature(overload, place)));
    const values = type.getStringIndexType();
    if (values && !type.getProperties().length) return `Record<${this.type(values, within(place))}>`;
    return this.#object(type, place);
  }

  /** @param {ts.Signature} signature @param {Place} place */
  signature(signature, place) {
    const params = signature.parameters.map((param) => {
      const declaration = /** @type {ts.ParameterDeclaration | undefined} */ (param.valueDeclaration);
      const optional = Boolean(declaration?.questionToken ?? declaration?.dotDotDotToken);
      const name = identifier(param.name.startsWith("__") ? "options" : param.name);
      return `${name}${optional ? "?" : ""}: ${this.type(this.#checker.getTypeOfSymbol(param), within(place, name), optional)}`;
    });
    const returned = signature.getReturnType();
    const promised = (returned.isUnion() ? returned.types : [returned]).some((part) => part.symbol?.name === "Promise");
    const result = this.type(promised ? this.awaited(returned) : returned, within(place, "result"));
    return `(${params.join(", ")}) => ${promised ? `Promise<${result}>` : result}`;
  }

  /** @param {ts.Type} type */
  awaited(type) {
    return this.#checker.getAwaitedType(type) ?? type;
  }

  /** @param {ts.UnionType} type @param {Place} place @param {boolean} optional */
  #union(type, place, optional) {
    /** @param {ts.UnionType} of @param {Place} at @param {boolean} dropUndefined */
    const spell = (of, at, dropUndefined) => {
      // The checker flattens `Alias | undefined`, and keeps what was written as the origin.
      const { origin } = /** @type {{origin?: ts.Type}} */ (of);
      const parts = (origin?.isUnion() ? origin : of).types.filter(
        (part) => !(dropUndefined && part.flags & T.Undefined),
      );
      const many = parts.filter((part) => part.isStringLiteral()).length > MAX_LITERALS;
      const open = many || parts.some((part) => part.isIntersection() && this.type(part, at) === "string");
      return union(parts.map((part) => (open && part.isStringLiteral() ? "string" : this.type(part, within(at)))));
    };
    if (type.types.length > MAX_LITERALS && type.types.every((part) => part.isStringLiteral())) return "string";
    const alias = type.aliasSymbol;
    if (!alias || type.aliasTypeArguments || !this.#declaredUpstream(alias)) return spell(type, place, optional);
    return this.#name(alias, alias.name, (name) =>
      this.definitions.set(name, { is: spell(type, { ...place, hint: name, nesting: 0 }, false) }),
    );
  }

  /** @param {ts.Type} type @param {Place} place */
  #object(type, place) {
    const declared = type.symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface) ? type.symbol : undefined;
    const symbol = [declared, type.aliasSymbol].find((candidate) => candidate && this.#declaredUpstream(candidate));
    if (declared && !symbol)
      return { Promise: "ref", Function: "function" }[declared.name] ?? identifier(declared.name);
    if (place.depth > MAX_DEPTH && !this.#names.has(symbol ?? type)) return "object";
    return this.#name(symbol ?? type, symbol?.name ?? place.hint, (name) => {
      const generic = symbol ? this.#checker.getDeclaredTypeOfSymbol(symbol) : type;
      this.#pending.push(() =>
        this.definitions.set(name, this.#definition(generic, { hint: name, depth: place.depth, nesting: 0 })),
      );
    });
  }

  /** @param {ts.Type} type @param {Place} place @returns {Definition} */
  #definition(type, place) {
    const bases = (type.getBaseTypes() ?? []).filter(
      (base) => base.isClassOrInterface() && this.#declaredUpstream(base.symbol),
    );
    const inherited = new Set(bases.flatMap((base) => base.getProperties()));
    /** @type {Record<string, string>} */
    const fields = {};
    for (const field of type.getProperties().toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const hidden =
        field.valueDeclaration &&
        ts.getCombinedModifierFlags(field.valueDeclaration) & ts.ModifierFlags.NonPublicAccessibilityModifier;
      if (hidden || inherited.has(field) || /^(#|__@)/.test(field.name)) continue;
      const optional = Boolean(field.flags & ts.SymbolFlags.Optional);
      fields[field.name + (optional ? "?" : "")] = this.field(
        field,
        { ...within(place, field.name), depth: place.depth + 1 },
        optional,
      );
    }
    return { extends: bases.length ? bases.map((base) => this.type(base, place)) : undefined, fields };
  }

  /** @param {ts.Symbol} field @param {Place} place @param {boolean} optional */
  field(field, place, optional) {
    return this.type(this.#checker.getTypeOfSymbol(field), place, optional);
  }

  /** @param {ts.Symbol | ts.Type} key @param {string} wish @param {(name: string) => void} define */
  #name(key, wish, define) {
    let name = this.#names.get(key);
    if (name) return name;
    name = identifier(wish);
    for (let n = 2; this.definitions.has(name); n++) name = identifier(wish) + n;
    this.#names.set(key, name);
    this.definitions.set(name, {});
    define(name);
    return name;
  }

  /** @param {ts.Symbol} symbol */
  #declaredUpstream(symbol) {
    return symbol.declarations?.some((declaration) => this.#isUpstream(declaration.getSourceFile())) ?? false;
  }
}
