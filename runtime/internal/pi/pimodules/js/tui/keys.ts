// Reads what terminals send for a key: control characters, the sequences of xterm
// and rxvt, and the Kitty keyboard protocol.

const ESCAPE = "\x1b";
const MODIFIERS = ["shift", "ctrl", "alt", "super"];
const [SHIFT, ALT, CTRL, SUPER] = [1, 2, 4, 8];
const BITS: Record<string, number> = { shift: SHIFT, ctrl: CTRL, alt: ALT, super: SUPER };
const LOCKS = 64 | 128;
const [REPEAT, RELEASE] = [2, 3];

const byLetter: Record<string, string> = { A: "up", B: "down", C: "right", D: "left", E: "clear", F: "end", H: "home" };
const byFunctionLetter: Record<string, string> = { P: "f1", Q: "f2", R: "f3", S: "f4" };
const byNumber: Record<string, string> = {
  1: "home",
  2: "insert",
  3: "delete",
  4: "end",
  5: "pageUp",
  6: "pageDown",
  7: "home",
  8: "end",
};
for (const [i, number] of [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].entries()) byNumber[number] = `f${i + 1}`;

const byCode: Record<number, string> = { 9: "tab", 13: "enter", 27: "escape", 32: "space", 127: "backspace" };
const FIRST_KEYPAD_CODE = 57399;
const keypad =
  "0 1 2 3 4 5 6 7 8 9 . / * - + enter = , left right up down pageUp pageDown home end insert delete".split(" ");

/** What Emacs means by these after an escape. */
const wordMoves: Record<string, string> = { b: "alt+left", f: "alt+right", p: "alt+up", n: "alt+down" };

let kitty = false;

export function setKittyProtocolActive(active: boolean): void {
  kitty = active;
}

export const isKittyProtocolActive = (): boolean => kitty;

const idOf = (key: string, modifiers: number): string =>
  [...MODIFIERS.filter((name) => modifiers & BITS[name]), key].join("+");

type Report = { code: number; shifted?: number; base?: number; modifiers: number };

/** Reads a key that is reported by its code point, in Kitty's form or in xterm's. */
function reportOf(data: string): Report | undefined {
  if (data[0] !== ESCAPE) return undefined;
  const modifiersOf = (field = "1") => (Number(field) - 1) & ~LOCKS;
  const optional = (field?: string) => (field ? Number(field) : undefined);
  const [, code, shifted, base, modifiers] = /^.\[(\d+)(?::(\d*))?(?::(\d+))?(?:;(\d+)(?::\d+)?)?u$/.exec(data) ?? [];
  if (code)
    return { code: Number(code), shifted: optional(shifted), base: optional(base), modifiers: modifiersOf(modifiers) };
  const xterm = /^.\[27;(\d+);(\d+)~$/.exec(data);
  return xterm ? { code: Number(xterm[2]), modifiers: modifiersOf(xterm[1]) } : undefined;
}

function keyOf(code = 0): string | undefined {
  return (
    byCode[code] ??
    keypad[code - FIRST_KEYPAD_CODE] ??
    (code > 32 && code < 127 ? String.fromCharCode(code).toLowerCase() : undefined)
  );
}

function fromReport({ code, shifted, base, modifiers }: Report): string[] {
  const key = keyOf(code) ?? keyOf(base); // a Cyrillic letter goes by its place on the keyboard
  if (!key || modifiers > (SHIFT | ALT | CTRL | SUPER)) return [];
  const symbol = modifiers & SHIFT ? keyOf(shifted) : undefined;
  return symbol && !/^[a-z]/.test(symbol)
    ? [idOf(symbol, modifiers & ~SHIFT), idOf(key, modifiers)]
    : [idOf(key, modifiers)];
}

function fromCharacter(character: string): string[] {
  const code = character.charCodeAt(0);
  const named = byCode[code] ? [byCode[code]] : [];
  if (code === 0) return ["ctrl+space"];
  if (code === 8) return ["backspace", "ctrl+h"];
  if (code === 10) return [kitty ? "shift+enter" : "enter", "ctrl+j"];
  if (code === 30 || code > 127) return [];
  if (code === 31) return ["ctrl+-", "ctrl+_"];
  if (code < 32) return [...named, `ctrl+${String.fromCharCode(code + 64).toLowerCase()}`];
  if (/[A-Z]/.test(character)) return [character, `shift+${character.toLowerCase()}`];
  return named.length > 0 ? named : [character];
}

/** An escape before a character means alt, unless the terminal has Kitty's better way to say so. */
function fromEscaped(character: string): string[] {
  const move = wordMoves[character] ? [wordMoves[character]] : [];
  if (kitty) return character === "\r" ? ["shift+enter"] : "\b\x7f".includes(character) ? ["alt+backspace"] : move;
  if (/[A-Z]/.test(character)) return "BF".includes(character) ? [wordMoves[character.toLowerCase()]] : [];
  const plain = fromCharacter(character).slice("\t\n\x1b\0".includes(character) ? 1 : 0);
  return [...move, ...plain.map((id) => id.replace(/^(ctrl\+)?/, "$1alt+"))];
}

function fromSequence(body: string): string | undefined {
  if (body === "[Z") return "shift+tab";
  if (body === "OM") return "enter";
  if (/^\[\[[A-E]$/.test(body)) return `f${body.charCodeAt(2) - 64}`;
  if (/^[[O][a-e]$/.test(body)) return idOf(byLetter[body[1].toUpperCase()], body[0] === "[" ? SHIFT : CTRL);
  const [, number, field = "1", end] = /^(?:O|\[\[?)(\d*)(?:;(\d+)(?::\d+)?)?([A-Z~$^])$/.exec(body) ?? [];
  const key = "~$^".includes(end)
    ? byNumber[number]
    : number === "" || number === "1"
      ? (byLetter[end] ?? byFunctionLetter[end])
      : undefined;
  const modifiers = end === "$" ? SHIFT : end === "^" ? CTRL : (Number(field) - 1) & ~LOCKS;
  return key && modifiers <= (SHIFT | ALT | CTRL | SUPER) ? idOf(key, modifiers) : undefined;
}

/** Every key that data can stand for, the likeliest first. */
function readings(data: string): string[] {
  if (data.length === 1) return fromCharacter(data);
  if (data[0] !== ESCAPE) return [];
  if (data.length === 2) return fromEscaped(data[1]);
  const report = reportOf(data);
  return report ? fromReport(report) : [fromSequence(data.slice(1))].filter((id) => id !== undefined);
}

export const parseKey = (data: string): string | undefined => readings(data)[0];

const spellings: Record<string, string> = { esc: "escape", return: "enter", pageup: "pageUp", pagedown: "pageDown" };

function normalized(id: string): string {
  const split = id.lastIndexOf("+", id.length - 2) + 1; // the key itself may be a plus
  const [prefix, key] = [id.slice(0, split).toLowerCase(), id.slice(split).toLowerCase()];
  const modifiers = prefix.split("+").reduce((bits, name) => bits | (BITS[name] ?? 0), 0);
  return idOf(spellings[key] ?? key, modifiers);
}

// A handler tries one input against many keys, and the same keys on every input.
const ids = new Map<string, string>();
let latest = { data: "", kitty, readings: readings("") };

export function matchesKey(data: string, id: string): boolean {
  if (latest.data !== data || latest.kitty !== kitty) latest = { data, kitty, readings: readings(data) };
  if (!ids.has(id)) ids.set(id, id === "+" ? id : normalized(id));
  return latest.readings.includes(ids.get(id) as string);
}

// Pasted text can hold anything, and is no key.
const isEvent = (data: string, type: number): boolean =>
  !data.includes(`${ESCAPE}[200~`) && new RegExp(`:${type}[u~A-HP-S]`).test(data);

export const isKeyRepeat = (data: string): boolean => isEvent(data, REPEAT);

export const isKeyRelease = (data: string): boolean => isEvent(data, RELEASE);

export function decodePrintableKey(data: string): string | undefined {
  const report = reportOf(data);
  if (!report || report.modifiers & ~SHIFT) return undefined;
  const code = (report.modifiers && report.shifted) || report.code;
  const onKeypad = keypad[code - FIRST_KEYPAD_CODE];
  if (onKeypad) return onKeypad.length === 1 ? onKeypad : undefined;
  return code >= 32 && code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

export const decodeKittyPrintable = (data: string): string | undefined =>
  data.endsWith("u") ? decodePrintableKey(data) : undefined;
