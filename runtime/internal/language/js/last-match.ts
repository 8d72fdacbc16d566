// RegExp.$1 and its like. Watching exec takes every match of the engine off goja's fast path.
const builtIn = RegExp.prototype.exec;

let last = { groups: [""] as (string | undefined)[], index: 0, input: "" };

RegExp.prototype.exec = function exec(this: RegExp, input: string): RegExpExecArray | null {
  const match = builtIn.call(this, input);
  if (match) last = { groups: match.slice(), index: match.index, input: match.input };
  return match;
};

const readers: [names: string[], read: () => string | undefined][] = [
  [["input", "$_"], () => last.input],
  [["lastMatch", "$&"], () => last.groups[0]],
  [["lastParen", "$+"], () => last.groups.slice(1).at(-1)],
  [["leftContext", "$`"], () => last.input.slice(0, last.index)],
  [["rightContext", "$'"], () => last.input.slice(last.index + (last.groups[0] as string).length)],
];
for (let n = 1; n <= 9; n++) readers.push([[`$${n}`], () => last.groups[n]]);

for (const [aliases, read] of readers) {
  for (const name of aliases) Object.defineProperty(RegExp, name, { get: () => read() ?? "", set() {}, configurable: true });
}

export const names = readers.flatMap(([aliases]) => aliases);
