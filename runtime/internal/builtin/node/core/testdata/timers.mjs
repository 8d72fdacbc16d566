import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { EventEmitterAsyncResource } from "node:events";
import timers from "node:timers";
import { setInterval as every, scheduler, setTimeout as sleep } from "node:timers/promises";

export default async ({ log, attempt }) => {
  log("same", timers.setTimeout === setTimeout, timers.promises.setTimeout === sleep);
  clearTimeout(+setTimeout(() => log("cleared by number"), 1));
  clearImmediate(setImmediate(() => log("cleared immediate")));
  setTimeout(() => log("disposed"), 1)[Symbol.dispose]();
  clearTimeout(undefined);
  let runs = 0;
  await new Promise((resolve) => {
    const timeout = setTimeout(
      function (argument) {
        log("fired", argument, this === timeout, timeout.hasRef(), timeout.unref().hasRef(), timeout.ref().hasRef());
        if (++runs < 2) timeout.refresh();
        else resolve();
      },
      Number.NaN,
      "argument",
    );
  });
  await new Promise((resolve) => {
    const interval = setInterval(() => ++runs === 5 && resolve(clearInterval(interval)), 1);
  });
  log("sleep", await sleep(5, "value"), runs, await scheduler.yield());
  for await (const value of every(1, "tick")) {
    log("every", value);
    if (++runs === 7) break;
  }
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await attempt("aborted", () => sleep(60_000, 1, { signal: controller.signal }));
  await attempt("callback", () => setTimeout("code"));

  const storage = new AsyncLocalStorage();
  const other = new AsyncLocalStorage({ defaultValue: "default" });
  const work = async () => {
    const seen = [storage.getStore(), other.getStore()];
    await sleep(1);
    seen.push(storage.getStore(), await new Promise((resolve) => setImmediate(() => resolve(storage.getStore()))));
    return [...seen, storage.exit(() => storage.getStore()), storage.getStore()];
  };
  log(
    "storage",
    await Promise.all([storage.run(1, work), other.run("o", () => storage.run(2, work))]),
    storage.getStore(),
  );
  const [snapshot, bound, emitter] = storage.run(3, () => [
    AsyncLocalStorage.snapshot(),
    AsyncResource.bind(() => storage.getStore()),
    new EventEmitterAsyncResource({ name: "e" }),
  ]);
  emitter.on("x", () => log("emitter", storage.getStore())).emit("x");
  log(
    "bound",
    snapshot(() => storage.getStore()),
    storage.run(4, bound),
  );
  storage.enterWith(5);
  await null;
  log("entered", storage.getStore(), storage.disable(), storage.getStore());
};
