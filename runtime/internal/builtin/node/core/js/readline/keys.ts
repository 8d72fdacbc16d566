import type { Any } from "../internal/types.ts";
import { StringDecoder } from "../string_decoder.ts";

const byLetter: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  E: "clear",
  F: "end",
  H: "home",
  Z: "tab",
};
const byNumber: Record<string, string> = {
  1: "home",
  2: "insert",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
};
const byCharacter: Record<string, string> = {
  "\r": "return",
  "\n": "enter",
  "\t": "tab",
  "\b": "backspace",
  "\x7f": "backspace",
  "\x1b": "escape",
  " ": "space",
};
for (const [index, letter] of [..."PQRS"].entries()) byLetter[letter] = `f${index + 1}`;
for (const [index, code] of [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].entries())
  byNumber[code] = `f${index + 1}`;

// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are made of them
const keystroke = /\x1b[[O](\d*)(?:;(\d+))?([A-Z~])|(\x1b?)([\s\S])/gu;

function describe([sequence, number, modifiers, final, escaped, character]: string[]): object {
  if (final) {
    const bits = Number(modifiers ?? 1) - 1;
    const name = (final === "~" ? byNumber[number] : byLetter[final]) ?? "undefined";
    const code = sequence[1] + (final === "~" ? number : "") + final;
    return {
      sequence,
      name,
      ctrl: Boolean(bits & 4),
      meta: Boolean(bits & 10),
      shift: Boolean(bits & 1) || final === "Z",
      code,
    };
  }
  const ctrl = !byCharacter[character] && character <= "\x1a";
  const letter = ctrl
    ? String.fromCharCode(character.charCodeAt(0) + 96)
    : /[\da-zA-Z]/.exec(character)?.[0].toLowerCase();
  return {
    sequence,
    name: byCharacter[character] ?? letter,
    ctrl,
    meta: Boolean(escaped) || character === "\x1b",
    shift: /[A-Z]/.test(character),
  };
}

const decoded = new WeakSet<object>();

/** Makes a stream emit `keypress`. It is read only once something listens for that. */
export function emitKeypressEvents(stream: Any): void {
  if (decoded.has(stream)) return;
  decoded.add(stream);
  const decoder = new StringDecoder("utf8");
  const emitKeys = (chunk: string | Uint8Array) => {
    for (const found of decoder.write(chunk).matchAll(keystroke)) {
      stream.emit("keypress", found[0][0] === "\x1b" ? undefined : found[0], describe(found));
    }
  };
  const start = (name: string) =>
    name === "keypress" && stream.removeListener("newListener", start).on("data", emitKeys);
  stream.on("newListener", start);
  if (stream.listenerCount("keypress") > 0) start("keypress");
}
