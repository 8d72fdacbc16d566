import { wrongType } from "../idl.ts";
import { ignore, invalidState } from "./queue.ts";
import { ReadableStream, sourceOf } from "./readable.ts";
import { sinkOf, WritableStream } from "./writable.ts";

export type PipeOptions = {
  preventClose?: boolean;
  preventAbort?: boolean;
  preventCancel?: boolean;
  signal?: AbortSignal;
};

export function pipe(from: ReadableStream, to: WritableStream, options: PipeOptions = {}): Promise<void> {
  if (!(to instanceof WritableStream)) throw wrongType("destination", "an instance of WritableStream");
  if (to.locked) throw invalidState("The WritableStream is locked");
  const { preventClose, preventAbort, preventCancel, signal } = options;
  const [reader, writer, source, sink] = [from.getReader(), to.getWriter(), sourceOf(from), sinkOf(to)];
  const outcome = Promise.withResolvers<void>();
  let written: Promise<void> | undefined;
  let ending = false;

  /** Only the first call counts. It waits for what was read to be written. */
  async function end(action: () => unknown, failure?: { error: unknown }): Promise<void> {
    if (ending) return;
    ending = true;
    await written;
    const failed = await Promise.try(action).then(
      () => failure,
      (error) => ({ error }),
    );
    signal?.removeEventListener("abort", abort);
    writer.releaseLock();
    reader.releaseLock();
    if (failed) outcome.reject(failed.error);
    else outcome.resolve();
  }

  function abort(): void {
    const error = signal?.reason;
    end(
      () =>
        Promise.all([
          !preventAbort && sink.abort(error),
          !preventCancel && source.state === "readable" && source.cancel(error),
        ]),
      {
        error,
      },
    );
  }

  const sinkFailed = (error: unknown) => end(() => preventCancel || source.cancel(error), { error });

  async function pump(): Promise<void> {
    while (!ending) {
      await writer.ready;
      if (ending) return;
      const { value, done } = await reader.read();
      if (done) return end(() => preventClose || writer.close());
      written = writer.write(value).catch(ignore);
    }
  }

  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  if (sink.closing) sinkFailed(invalidState("Destination WritableStream is closed"));
  reader.closed.catch((error) => end(() => preventAbort || sink.abort(error), { error }));
  writer.closed.catch(sinkFailed);
  pump().catch(ignore); // the two above hear of each failure
  return outcome.promise;
}

export function tee(stream: ReadableStream): [ReadableStream, ReadableStream] {
  const reader = stream.getReader();
  const { isBytes } = sourceOf(stream);
  const reasons: unknown[] = [];
  const cancelled = Promise.withResolvers<void>();
  const openSources = () => branches.map(sourceOf).filter((source) => source.open);
  let reading: Promise<void> | undefined;

  async function readOnce(): Promise<void> {
    const { value, done } = await reader.read();
    reading = undefined;
    for (const source of openSources()) {
      if (done) source.close();
      else source.enqueue(isBytes ? Uint8Array.from(value as Uint8Array) : value);
    }
  }

  const branches = [0, 1].map((i): ReadableStream => {
    const pull = () => (reading ??= readOnce());
    const cancel = (reason: unknown) => {
      reasons[i] = reason;
      if (0 in reasons && 1 in reasons) cancelled.resolve(reader.cancel(reasons));
      return cancelled.promise;
    };
    return new ReadableStream({ type: isBytes ? "bytes" : undefined, pull, cancel });
  });
  const fail = (error: unknown) => {
    for (const branch of branches) sourceOf(branch).fail(error);
  };
  reader.closed.catch(fail).then(cancelled.resolve);
  return [branches[0], branches[1]];
}
