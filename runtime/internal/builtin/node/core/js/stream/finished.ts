// Telling what state a stream is in, and when it is over. The stream may be of a package's own making.
import { nextTick } from "native:loop";
import { AbortError, checkSignal, checkType, coded, invalidType, onAbort } from "../internal/errors.ts";
import type { Any, AnyFunction, Callback } from "../internal/types.ts";
import type { Options } from "./base.ts";

export const prematureClose = () => coded("ERR_STREAM_PREMATURE_CLOSE", "Premature close");

const has = (value: Any, method: string) => typeof value?.[method] === "function";

export const hasReadableSide = (s: Any): boolean =>
  has(s, "on") && has(s, "pipe") && (s._readableState ? s._readableState.readable !== false : !s._writableState);
export const hasWritableSide = (s: Any): boolean =>
  has(s, "on") && has(s, "write") && s._writableState?.writable !== false;
export const isNodeStream = (s: Any): boolean => has(s, "on") && (has(s, "pipe") || has(s, "write"));

/** A web stream tells its state under the symbols that Node uses for that. */
const told = (s: Any, fact: string): boolean | undefined => s?.[Symbol.for(`nodejs.stream.${fact}`)];

export const isDestroyed = (s: Any) => (isNodeStream(s) ? Boolean(s.destroyed) : null);
export const isErrored = (s: Any) => Boolean(told(s, "errored") ?? s?.errored);
export const isDisturbed = (s: Any) => Boolean(told(s, "disturbed") ?? (s?.readableDidRead || s?.readableAborted));
export const isReadable = (s: Any) =>
  told(s, "readable") ?? (typeof s?.readable === "boolean" ? s.readable && !s.destroyed : null);
export const isWritable = (s: Any) => (typeof s?.writable === "boolean" ? s.writable && !s.destroyed : null);

function watchWebStream(closed: Promise<void>, signal: AbortSignal | undefined, callback: Callback): () => void {
  let wanted = true;
  const outcome = new Promise<Any>((resolve) => {
    if (signal?.aborted) return resolve(new AbortError(signal));
    const stopListening = onAbort(signal, () => resolve(new AbortError(signal)));
    closed.then(resolve, resolve).finally(stopListening);
  });
  outcome.then((error) => nextTick(() => wanted && callback(error)));
  return () => {
    wanted = false;
  };
}

/**
 * Calls back once, when the stream has ended, failed or closed early. Returns the function that removes its
 * listeners.
 */
export function finished(stream: Any, given: Options | Callback | undefined, givenCallback?: Callback): () => void {
  const options = (typeof given === "function" ? {} : given) ?? {};
  const callback = (typeof given === "function" ? given : givenCallback) as Callback;
  checkType(callback, "callback", "function");
  checkSignal(options.signal);
  const webClosed = stream?.[Symbol.for("nodejs.webstream.isClosedPromise")];
  if (webClosed) return watchWebStream(webClosed.promise, options.signal, callback);
  if (!isNodeStream(stream)) throw invalidType("stream", "Stream", stream);

  const [input, output] = [stream._writableState, stream._readableState];
  const state = input ?? output;
  const reads = options.readable ?? hasReadableSide(stream);
  const writes = options.writable ?? hasWritableSide(stream);
  let readDone = !reads || Boolean(stream.readableEnded);
  let writeDone = !writes || Boolean(stream.writableFinished);
  // A stream that closes itself is over only when it has, so that an error in closing is not lost.
  const willClose =
    state?.autoDestroy && state.emitClose && reads === hasReadableSide(stream) && writes === hasWritableSide(stream);

  let settled = false;
  const settle = (error?: Error) => {
    if (settled) return;
    settled = true;
    stopWatchingSignal();
    if (error) callback.call(stream, error);
    else callback.call(stream);
  };
  const progressed = () => readDone && writeDone && (!willClose || stream.destroyed) && settle();
  const closed = () => {
    const allRead = readDone || (output?.ended && output.length === 0);
    const allWritten = writeDone || (input?.ended && input.length === 0 && input.prefinished);
    settle(input?.errored ?? output?.errored ?? (allRead && allWritten ? undefined : prematureClose()));
  };
  const listeners: Record<string, AnyFunction> = {
    end() {
      readDone = true;
      progressed();
    },
    finish() {
      writeDone = true;
      progressed();
    },
    close: closed,
  };
  if (options.error !== false) listeners.error = settle;
  for (const name in listeners) stream.on(name, listeners[name]);

  const cleanUp = () => {
    settled = true;
    stopWatchingSignal();
    for (const name in listeners) stream.removeListener(name, listeners[name]);
  };
  const aborted = () => settle(new AbortError(options.signal));
  const stopWatchingSignal = onAbort(options.signal, aborted);

  if (state?.closed || (!state && stream.destroyed)) nextTick(closed);
  else if (!willClose && (state?.errorEmitted || (readDone && writeDone))) nextTick(closed);
  else if (options.signal?.aborted) nextTick(aborted);
  return cleanUp;
}

export function addAbortSignal(signal: AbortSignal, stream: Any): Any {
  checkSignal(signal ?? null, "signal");
  if (!isNodeStream(stream)) throw invalidType("stream", "Stream", stream);
  const abort = () => stream.destroy(new AbortError(signal));
  if (signal.aborted) abort();
  else finished(stream, onAbort(signal, abort));
  return stream;
}

export function destroy(stream: Any, error?: Error): void {
  if (!stream || stream.destroyed) return;
  const isOver = !isReadable(stream) && !isWritable(stream);
  (stream.destroy ?? stream.abort ?? stream.close)?.call(stream, error ?? (isOver ? undefined : new AbortError()));
}
