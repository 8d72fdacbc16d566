// RegExp.$1 and its like. exec must stay as it is: goja's fast paths depend on it, and the others are quadratic.
type Match = { groups: (string | undefined)[]; index: number; input: string };

const prototype = RegExp.prototype;
const { [Symbol.match]: match, [Symbol.replace]: replace, [Symbol.search]: search } = prototype;

const noMatch = (): Match => ({ groups: [""], index: 0, input: "" });

/** Most matches are never asked about, so the work waits until one is. */
let last = noMatch;

export function note<T>(result: T): T {
  if (Array.isArray(result) && "index" in result && "input" in result) {
    const found = { groups: result.slice(), index: result.index, input: result.input } as Match;
    last = () => found;
  }
  return result;
}

function noteFinalMatch(pattern: RegExp, input: string, all: boolean): void {
  last = () => {
    const matches = input.matchAll(new RegExp(pattern, `${pattern.flags.replace("g", "")}g`));
    last = noMatch;
    note(all ? [...matches].at(-1) : matches.next().value);
    return last();
  };
}

const watchers = {
  test(this: RegExp, input: string): boolean {
    return note(this.exec(input)) !== null;
  },
  [Symbol.match](this: RegExp, input: string): unknown {
    const result = note(match.call(this, input));
    if (result && this.global) noteFinalMatch(this, `${input}`, true);
    return result;
  },
  [Symbol.search](this: RegExp, input: string): number {
    const index = search.call(this, input);
    if (index >= 0) noteFinalMatch(this, `${input}`, false);
    return index;
  },
  [Symbol.replace](this: RegExp, input: string, replacement: never): string {
    if (search.call(this, input) >= 0) noteFinalMatch(this, `${input}`, this.global);
    return replace.call(this, input, replacement);
  },
};
for (const key of Reflect.ownKeys(watchers))
  Object.defineProperty(prototype, key, { value: Reflect.get(watchers, key) });

const readers: [names: string[], read: (match: Match) => string | undefined][] = [
  [["input", "$_"], ({ input }) => input],
  [["lastMatch", "$&"], ({ groups }) => groups[0]],
  [["lastParen", "$+"], ({ groups }) => groups.slice(1).at(-1)],
  [["leftContext", "$`"], ({ input, index }) => input.slice(0, index)],
  [["rightContext", "$'"], ({ input, index, groups }) => input.slice(index + (groups[0] as string).length)],
];
for (let n = 1; n <= 9; n++) readers.push([[`$${n}`], ({ groups }) => groups[n]]);

for (const [names, read] of readers) {
  for (const name of names)
    Object.defineProperty(RegExp, name, { get: () => read(last()) ?? "", set() {}, configurable: true });
}
