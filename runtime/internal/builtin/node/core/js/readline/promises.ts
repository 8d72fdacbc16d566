import { AbortError, invalidType, onAbort } from "../internal/errors.ts";
import type { Any } from "../internal/types.ts";
import * as cursor from "./cursor.ts";
import { Interface as CallbackInterface } from "./interface.ts";

export class Interface extends CallbackInterface {
  override question(query: string, options: { signal?: AbortSignal } = {}): Promise<string> {
    const { signal } = options;
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw new AbortError(signal);
      super.question(query, options, (answer: string) => {
        stopListening();
        resolve(answer);
      });
      const stopListening = onAbort(signal, () => reject(new AbortError(signal)));
    });
  }
}

export const createInterface = (input: unknown, output?: unknown) => new Interface(input, output);

/** Collects movements of the cursor, to write them at once. */
export class Readline {
  readonly #stream: Any;
  readonly #autoCommit: boolean;
  #pending = "";

  constructor(stream: Any, options?: { autoCommit?: boolean }) {
    if (typeof stream?.write !== "function") throw invalidType("stream", "Writable", stream);
    this.#stream = stream;
    this.#autoCommit = Boolean(options?.autoCommit);
  }

  #add(sequence: string): this {
    if (this.#autoCommit) this.#stream.write(sequence);
    else this.#pending += sequence;
    return this;
  }

  cursorTo = (x: number, y?: number) => this.#add(cursor.cursorTo(x, y));
  moveCursor = (dx: number, dy: number) => this.#add(cursor.moveCursor(dx, dy));
  clearLine = (direction: number) => this.#add(cursor.clearLine(direction));
  clearScreenDown = () => this.#add(cursor.clearScreenDown());

  commit(): Promise<void> {
    const sequences = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(sequences, () => resolve()));
  }

  rollback(): this {
    this.#pending = "";
    return this;
  }
}
