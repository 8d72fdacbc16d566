// The d and v flags, on top of a RegExp that has neither.
import { withoutSets } from "./regexp-sets.ts";

// Under its own name, a call would be taken for one that needs this file.
const Plain = RegExp;

type Span = [start: number, end: number] | undefined;

/** Makes each group start by capturing the rest of the input, which tells where it is. Group n becomes 2n - 1. */
function withMarkers(source: string): { marked: string; names: Map<string, number> } {
  const names = new Map<string, number>();
  const open: boolean[] = [];
  let count = 0;
  const marked = source.replace(
    /\\([1-9]\d*)|\\.|\[(?:\\.|[^\]])*\]|\((?:\?<([^=!>]+)>|(\?))?|\)/gs,
    (token, reference, name, special) => {
      if (reference) return `\\${2 * Number(reference) - 1}`;
      if (token === ")") return open.pop() ? "))" : ")";
      if (token[0] !== "(") return token;
      open.push(!special);
      if (special) return token;
      count++;
      if (name) names.set(name, count);
      return `${token}(?=([^]*))(?:`;
    },
  );
  return { marked, names };
}

class Extended extends RegExp {
  readonly #source: string;
  readonly #flags: string;
  readonly #plain: string;
  #markers: { finder: RegExp; names: Map<string, number> } | undefined;

  constructor(pattern: string | RegExp, flags = (pattern as RegExp).flags) {
    const source = pattern instanceof RegExp ? pattern.source : pattern;
    if (/d.*d|[uv].*[uv]/.test(flags)) throw new SyntaxError(`Invalid flags supplied to RegExp constructor '${flags}'`);
    const plain = flags.includes("v") ? withoutSets(source) : source;
    super(plain, flags.replace("d", "").replace("v", "u"));
    this.#source = source;
    this.#flags = [...flags].sort().join("");
    this.#plain = plain;
  }

  override get source(): string {
    return this.unicodeSets ? this.#source : super.source;
  }
  override get flags(): string {
    return this.#flags;
  }
  override get hasIndices(): boolean {
    return this.#flags.includes("d");
  }
  override get unicodeSets(): boolean {
    return this.#flags.includes("v");
  }

  override toString(): string {
    return `/${this.source}/${this.#flags}`;
  }

  override exec(input: string): RegExpExecArray | null {
    const match = super.exec(input);
    return match && this.hasIndices ? Object.assign(match, { indices: this.#indicesOf(match) }) : match;
  }

  override test(input: string): boolean {
    return super.exec(input) !== null;
  }

  #indicesOf({ input, index, length }: RegExpExecArray): Span[] {
    if (!this.#markers) {
      const { marked, names } = withMarkers(this.#plain);
      this.#markers = { finder: new Plain(marked, `${this.#flags.replace(/[dgy]/g, "").replace("v", "u")}y`), names };
    }
    const { finder, names } = this.#markers;
    finder.lastIndex = index;
    const found = finder.exec(input) as RegExpExecArray;
    const spans = Array.from({ length }, (_, n): Span => {
      const [text, start] = n === 0 ? [found[0], index] : [found[2 * n - 1], input.length - found[2 * n]?.length];
      return text === undefined ? undefined : [start, start + text.length];
    });
    return Object.assign(spans, {
      groups: names.size > 0 ? Object.fromEntries([...names].map(([name, n]) => [name, spans[n]])) : undefined,
    });
  }
}

/** Stands for RegExp, with or without new, in a file that seems to use the flags. */
export function makeRegExp(pattern: string | RegExp, flags = pattern instanceof RegExp ? pattern.flags : ""): RegExp {
  return /[dv]/.test(flags)
    ? new Extended(pattern instanceof RegExp ? pattern : `${pattern}`, flags)
    : new Plain(pattern, flags);
}
