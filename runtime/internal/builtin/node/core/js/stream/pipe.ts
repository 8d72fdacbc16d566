import { nextTick } from "native:loop";
import type { Any } from "../internal/types.ts";
import { fail } from "./base.ts";
import type { Readable } from "./readable.ts";

export const isStandardOutput = (stream: Any): boolean => stream._isStdio || stream.fd === 1 || stream.fd === 2;

export function pipe(source: Readable, target: Any, options?: { end?: boolean }): Any {
  const state = source._readableState;
  state.awaitDrainWriters ??= new Set();
  const full = state.awaitDrainWriters;
  state.pipes.push(target);

  const unpipe = () => void source.unpipe(target);
  const ended = options?.end === false || isStandardOutput(target) ? unpipe : () => target.end();
  const wait = () => {
    if (!state.pipes.includes(target)) return;
    full.add(target);
    source.pause();
  };
  const forward = (chunk: unknown) => {
    try {
      if (target.write(chunk) === false) wait();
    } catch (error) {
      target.destroy(error);
    }
  };
  const drained = () => full.delete(target) && full.size === 0 && source.listenerCount("data") > 0 && source.resume();
  const failed = (error: Error) => {
    unpipe();
    if (target.listenerCount("error") > 0) return;
    if (target._writableState?.errorEmitted === false) fail(target, error);
    else target.emit("error", error);
  };
  const detach = (from: unknown) => {
    if (from !== source) return;
    for (const [name, listener] of onTarget) target.removeListener(name, listener);
    source.removeListener("data", forward).removeListener("end", ended);
    drained();
  };
  const onTarget = Object.entries({ unpipe: detach, drain: drained, error: failed, close: unpipe, finish: unpipe });

  for (const [name, listener] of onTarget)
    target[name === "error" && target.prependListener ? "prependListener" : "on"](name, listener);
  if (state.endEmitted) nextTick(ended);
  else source.once("end", ended);
  source.on("data", forward);
  target.emit("pipe", source);
  if (target.writableNeedDrain) wait();
  else if (!state.flowing) source.resume();
  return target;
}
