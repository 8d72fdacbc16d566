// Reading lines. There is never a terminal, so there is no line editing and no history.
import { nextTick } from "native:loop";
import { iterate } from "../events/waiting.ts";
import { EventEmitter } from "../events.ts";
import { callable } from "../internal/callable.ts";
import { checkSignal, coded, invalidType, onAbort } from "../internal/errors.ts";
import type { Any } from "../internal/types.ts";
import { StringDecoder } from "../string_decoder.ts";

interface State {
  decoder: StringDecoder;
  prompt: string;
  /** The start of a line whose end has not arrived. */
  partial: string;
  /** When a piece ended in \r: a \n that comes soon after belongs to it. */
  returnAt: number | undefined;
  question?: { answer: (line: string) => void; promptBefore: string };
  lines?: AsyncIterableIterator<string>;
}

const state = Symbol("state");

function checkOpen(reader: Interface): void {
  if (reader.closed) throw coded("ERR_USE_AFTER_CLOSE", "readline was closed");
}

function endQuestion(own: State): State["question"] {
  const { question } = own;
  own.question = undefined;
  own.prompt = question?.promptBefore ?? own.prompt;
  return question;
}

function receive(reader: Interface, chunk: string | Uint8Array): void {
  const own = reader[state];
  let text = own.decoder.write(chunk);
  if (text === "") return;
  if (text[0] === "\n" && own.returnAt !== undefined && Date.now() - own.returnAt <= reader.crlfDelay)
    text = text.slice(1);
  own.returnAt = text.endsWith("\r") ? Date.now() : undefined;
  // Splitting at a string is many times faster than at a pattern.
  for (const ending of ["\r\n", "\r", "\u2028", "\u2029"])
    if (text.includes(ending)) text = text.replaceAll(ending, "\n");
  const lines = text.split("\n");
  lines[0] = own.partial + lines[0];
  own.partial = lines.pop() as string;
  for (const line of lines) {
    if (own.question) endQuestion(own)?.answer(line);
    else reader.emit("line", line);
  }
}

class LineReader extends EventEmitter {
  declare [state]: State;
  declare input: Any;
  declare output: Any;
  declare terminal: boolean;
  declare crlfDelay: number;
  declare line: string;
  declare cursor: number;
  declare history: string[];
  declare paused: boolean;
  declare closed: boolean;

  setPrompt(prompt: string): void {
    this[state].prompt = prompt;
  }

  getPrompt(): string {
    return this[state].prompt;
  }

  prompt(): void {
    if (this.paused) this.resume();
    this.output?.write(this[state].prompt);
  }

  question(query: string, ...rest: Any[]): void {
    const callback = rest.pop();
    const signal: AbortSignal | undefined = rest[0]?.signal;
    const own = this[state];
    checkOpen(this);
    checkSignal(signal);
    if (signal?.aborted || typeof callback !== "function") return;
    if (!own.question) {
      const stopListening = onAbort(signal, () => endQuestion(own) && this.output?.write("\r\n"));
      const answer = (line: string) => {
        stopListening();
        callback(line);
      };
      own.question = { answer, promptBefore: own.prompt };
      own.prompt = query;
    }
    this.prompt();
  }

  /** Takes text as if it were input. */
  write(text?: string | null): void {
    checkOpen(this);
    if (this.paused) this.resume();
    if (text !== undefined && text !== null) receive(this, text);
  }

  pause(): this {
    return setPaused(this, true);
  }

  resume(): this {
    return setPaused(this, false);
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit("close");
  }

  getCursorPos(): { rows: number; cols: number } {
    return { cols: this[state].prompt.length, rows: 0 };
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    this[state].lines ??= iterate(this, "line", { close: ["close"], highWaterMark: 1024 }, (args) => args[0]);
    return this[state].lines;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

function setPaused<T extends Interface>(reader: T, paused: boolean): T {
  if (reader.closed || reader.paused === paused) return reader;
  const action = paused ? "pause" : "resume";
  reader.input[action]();
  reader.paused = paused;
  reader.emit(action);
  return reader;
}

export type Interface = LineReader;
export const Interface = callable("Interface", LineReader, (self, first: Any, positionalOutput?: unknown) => {
  const {
    input,
    output,
    prompt = "> ",
    crlfDelay,
    signal,
  }: Any = first?.input ? first : { input: first, output: positionalOutput };
  if (typeof input?.on !== "function") throw invalidType("input", "Readable", input);
  checkSignal(signal);
  EventEmitter.call(self);
  Object.assign(self, { input, output, terminal: false, line: "", cursor: 0, history: [], paused: false });
  self.crlfDelay = Math.max(100, crlfDelay || 0);
  self[state] = { decoder: new StringDecoder("utf8"), prompt, partial: "", returnAt: undefined };

  const listeners = Object.entries({
    data: (chunk: string | Uint8Array) => receive(self, chunk),
    error: (error: unknown) => self.emit("error", error),
    end() {
      if (self[state].partial) self.emit("line", self[state].partial);
      self.close();
    },
  });
  for (const [name, listener] of listeners) input.on(name, listener);
  const stopListening = onAbort(signal, () => self.close());
  self.once("close", () => {
    for (const [name, listener] of listeners) input.removeListener(name, listener);
    stopListening();
  });
  if (signal?.aborted) nextTick(() => self.close());
  input.resume();
});
