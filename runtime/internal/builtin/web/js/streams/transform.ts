import { showAs, tag } from "../idl.ts";
import type { Strategy } from "./queue.ts";
import { ReadableStream, sourceOf } from "./readable.ts";
import type { Source } from "./source.ts";
import { sinkOf, WritableStream } from "./writable.ts";

type Transformer = {
  start?(controller: TransformStreamDefaultController): unknown;
  transform?(chunk: never, controller: TransformStreamDefaultController): unknown;
  flush?(controller: TransformStreamDefaultController): unknown;
  cancel?(reason: unknown): unknown;
};

export class TransformStreamDefaultController {
  readonly #source: Source;
  readonly #stopWrites: (error: unknown) => void;

  constructor(source: Source, stopWrites: (error: unknown) => void) {
    this.#source = source;
    this.#stopWrites = stopWrites;
  }

  get desiredSize(): number | null {
    return this.#source.desiredSize;
  }

  enqueue(chunk?: unknown): void {
    this.#source.enqueue(chunk);
  }

  error(error?: unknown): void {
    this.#source.fail(error);
    this.#stopWrites(error);
  }

  terminate(): void {
    if (this.#source.open) this.#source.close();
    this.#stopWrites(new TypeError("Invalid state: TransformStream has been terminated"));
  }
}

export class TransformStream {
  readonly #readable: ReadableStream;
  readonly #writable: WritableStream;

  constructor(given?: Transformer | null, writableStrategy?: Strategy, readableStrategy?: Strategy) {
    const transformer = given ?? {};
    const started = Promise.withResolvers<unknown>();
    let wake = (): void => {};
    const stopWrites = (error: unknown): void => {
      sinkOf(this.#writable).fail(error);
      wake();
    };
    const guarded = (step: () => unknown) =>
      Promise.try(step).catch((error) => {
        controller.error(error);
        throw error;
      });

    const start = () => started.promise;
    const cancel = (reason: unknown) => guarded(() => transformer.cancel?.(reason)).then(() => stopWrites(reason));
    this.#readable = new ReadableStream(
      { start, pull: () => wake(), cancel },
      { highWaterMark: readableStrategy?.highWaterMark ?? 0, size: readableStrategy?.size },
    );
    const source = sourceOf(this.#readable);
    const controller = new TransformStreamDefaultController(source, stopWrites);

    const write = async (chunk: unknown) => {
      if (source.open && !source.hungry) await new Promise<void>((resolve) => (wake = resolve));
      const sink = sinkOf(this.#writable);
      if (sink.state === "erroring") throw sink.error;
      await guarded(() =>
        transformer.transform ? transformer.transform(chunk as never, controller) : controller.enqueue(chunk),
      );
    };
    const close = () => guarded(() => transformer.flush?.(controller)).then(() => source.open && source.close());
    const abort = (reason: unknown) => guarded(() => transformer.cancel?.(reason)).then(() => source.fail(reason));
    this.#writable = new WritableStream({ start, write, close, abort }, writableStrategy);
    started.resolve(transformer.start?.(controller));
  }

  get readable(): ReadableStream {
    return this.#readable;
  }
  get writable(): WritableStream {
    return this.#writable;
  }
}

tag(TransformStream, TransformStreamDefaultController);
showAs(TransformStream, ["readable", "writable"]);
