import { nextTick } from "native:loop";
import {
  AbortError,
  checkSignal,
  checkType,
  coded,
  invalidType,
  missingArguments,
  onAbort,
} from "../internal/errors.ts";
import type { Any, Callback } from "../internal/types.ts";
import type { Options } from "./base.ts";
import { Duplex, PassThrough } from "./duplex.ts";
import { destroy, finished, hasReadableSide, isNodeStream } from "./finished.ts";
import { isStandardOutput } from "./pipe.ts";
import { Readable } from "./readable.ts";
import { Writable } from "./writable.ts";

export const isIterable = (value: Any): boolean => Boolean(value?.[Symbol.asyncIterator] ?? value?.[Symbol.iterator]);

/** A Node stream for a web stream or a pair of them. Anything else comes back as it is. */
export function fromWeb(stage: Any): Any {
  if (stage?.getReader) return Readable.fromWeb(stage, { objectMode: true });
  if (stage?.getWriter) return Writable.fromWeb(stage, { objectMode: true });
  return stage?.readable?.getReader && stage.writable?.getWriter ? Duplex.fromWeb(stage, { objectMode: true }) : stage;
}

export const badReturn = (value: unknown) =>
  coded(
    "ERR_INVALID_RETURN_VALUE",
    `A function of a pipeline must return an iterable or a promise, not ${typeof value}`,
    TypeError,
  );

/**
 * Connects the stages, and calls back when all are over. The first error destroys them all. Returns the last
 * stream.
 */
export function connect(given: Any[], options: Options, callback: Callback): Any {
  const stages = (given.length === 1 && Array.isArray(given[0]) ? given[0] : given).map(fromWeb);
  if (stages.length < 2) throw missingArguments('The "streams" argument');
  checkSignal(options.signal);
  const controller = stages.some((stage) => typeof stage === "function") ? new AbortController() : undefined;
  const open = new Set<unknown>();
  let pending = 0;
  let failure: Any;
  let result: unknown;

  const abort = (error: Error) => {
    // That a stream closed early is an effect; a later error may be the cause.
    if (!failure || failure.code === "ERR_STREAM_PREMATURE_CLOSE") failure = error;
    for (const stream of open) destroy(stream, failure);
    controller?.abort();
  };
  const stopWatching = onAbort(options.signal, () => abort(new AbortError(options.signal)));
  const done: Callback = (error) => {
    if (error) abort(error);
    if (--pending > 0) return;
    stopWatching();
    nextTick(() => callback(failure, failure ? undefined : result));
  };
  const track = (stream: Any, readable: boolean, writable: boolean, isAbandoned = () => false) => {
    pending++;
    open.add(stream);
    finished(stream, { readable, writable }, (error) => {
      if (!error) open.delete(stream);
      done(isAbandoned() && error?.name === "AbortError" && !failure ? null : error);
    });
    return stream;
  };

  let previous: Any;
  stages.forEach((stage, index) => {
    const isLast = index === stages.length - 1;
    const isReadByFunction = () => typeof stages[index + 1] === "function";
    if (typeof stage === "function") {
      const context = { signal: controller?.signal };
      previous = fromWeb(index === 0 ? stage(context) : stage(previous, context));
      if (isLast && typeof previous?.then === "function") {
        pending++;
        const output = new PassThrough({ objectMode: true });
        previous.then((value: unknown) => {
          result = value;
          output.end(value);
          done();
        }, done);
        previous = output;
      } else if (!isIterable(previous)) throw badReturn(previous);
      else if (isLast) previous = track(Readable.from(previous), true, false).resume();
    } else if (index === 0) {
      if (!isNodeStream(stage) && !isIterable(stage))
        throw invalidType("source", "Stream, Iterable or Function", stage);
      previous = isNodeStream(stage) ? track(stage, true, false, isReadByFunction) : stage;
    } else {
      if (!isNodeStream(stage)) throw invalidType(`streams[${index}]`, "Stream or Function", stage);
      if (stage.destroyed) throw coded("ERR_STREAM_UNABLE_TO_PIPE", "Cannot pipe to a closed or destroyed stream");
      const end = !isLast || (options.end !== false && !isStandardOutput(stage));
      const source = hasReadableSide(previous) ? previous : track(Readable.from(previous), true, false);
      if (end) track(stage, !isLast, true, isReadByFunction);
      else finished(source, stopOn(stage, abort));
      previous = source.pipe(stage, { end });
    }
  });
  if (options.signal?.aborted) nextTick(() => abort(new AbortError(options.signal)));
  return previous;
}

/** Hears the errors of a destination that stays open, until the returned function is called. */
function stopOn(destination: Any, abort: (error: Error) => void): () => void {
  destination.on("error", abort);
  return () => destination.removeListener("error", abort);
}

export function pipeline(...args: Any[]): Any {
  const callback = args.pop();
  checkType(callback, "callback", "function");
  return connect(args, {}, callback);
}
