// Reads JSON that is still arriving. It never throws: what makes no sense is passed over.

type Container = unknown[] | Record<string, unknown>;
type Open = { container: Container; key?: string };

const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const NONE = Symbol("no value");

const decodeEscapes = (raw: string): string =>
  raw.replace(/\\(?:u([0-9a-fA-F]{4})|(.))/g, (whole, code, letter) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? whole),
  );

/** The value of a bare word, or of the start of one. */
function wordValue(word: string): unknown {
  for (const literal of [true, false, null]) if (word && String(literal).startsWith(word)) return literal;
  const number = /^(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?:[eE][-+]?)?$/.exec(word);
  return number ? Number(number[1]) : NONE;
}

function put({ container, key }: Open, value: unknown): void {
  if (Array.isArray(container)) container.push(value);
  else if (key !== undefined)
    Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Each piece is read once, but for an unfinished word or escape at its end. */
export class PartialJson {
  #roots: unknown[] = [];
  #open: Open[] = [{ container: this.#roots }];
  /** The text so far of a string that has not ended. */
  #string?: string;
  #unread = "";

  #accept(value: unknown): void {
    const top = this.#open[this.#open.length - 1];
    if (value === NONE) return;
    const isKey = !Array.isArray(top.container) && top.key === undefined && typeof value === "string";
    if (!isKey) put(top, value);
    top.key = isKey ? value : undefined;
  }

  /** Reads up to the string's end, or as far as is sure, and returns how much that was. */
  #readString(text: string): number {
    let end = text.indexOf('"');
    const slashesBefore = (at: number) => {
      let count = 0;
      while (text[at - count - 1] === "\\") count++;
      return count;
    };
    while (end >= 0 && slashesBefore(end) % 2 === 1) end = text.indexOf('"', end + 1);
    if (end >= 0) {
      this.#accept(this.#string + decodeEscapes(text.slice(0, end)));
      this.#string = undefined;
      return end + 1;
    }
    const last = text.lastIndexOf("\\");
    const sure =
      last >= 0 && slashesBefore(last) % 2 === 0 && /^(u[0-9a-fA-F]{0,3})?$/.test(text.slice(last + 1))
        ? last
        : text.length;
    this.#string += decodeEscapes(text.slice(0, sure));
    return sure;
  }

  #readToken(text: string): number {
    const [first] = text;
    if (first === '"') this.#string = "";
    else if (first === "{" || first === "[") this.#open.push({ container: first === "[" ? [] : {} });
    else if ((first === "}" || first === "]") && this.#open.length > 1) this.#accept(this.#open.pop()?.container);
    else if (/[\w.+-]/.test(first)) {
      const length = text.search(/[^\w.+-]/);
      if (length > 0) this.#accept(wordValue(text.slice(0, length)));
      return Math.max(length, 0);
    }
    return 1;
  }

  append(piece: string): void {
    this.#unread += piece;
    for (
      let read = 1;
      read > 0 && this.#unread !== "" && this.#roots.length === 0;
      this.#unread = this.#unread.slice(read)
    ) {
      read = this.#string === undefined ? this.#readToken(this.#unread) : this.#readString(this.#unread);
    }
  }

  /** The value so far, which later pieces do not change. */
  snapshot(): unknown {
    let value = this.#string ?? wordValue(this.#unread);
    for (const { container, key } of this.#open.toReversed()) {
      const copy = Array.isArray(container) ? [...container] : { ...container };
      if (value !== NONE) put({ container: copy, key }, value);
      value = copy;
    }
    return (value as unknown[])[0];
  }
}
