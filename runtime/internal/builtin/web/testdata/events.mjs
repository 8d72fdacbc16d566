// biome-ignore-all lint/complexity/noCommaOperator: it keeps each case on its own line
export default async ({ log, attempt }) => {
  const target = new EventTarget();
  const seen = [];
  const twice = () => seen.push("twice");
  const late = () => seen.push("removed");
  const stop = new AbortController();
  target.addEventListener("x", twice);
  target.addEventListener("x", twice);
  target.addEventListener("x", () => target.removeEventListener("x", late), { once: true });
  target.addEventListener("x", late);
  target.addEventListener(
    "x",
    { handleEvent: (e) => seen.push([e.type, e.target === target, e.detail]) },
    { signal: stop.signal },
  );
  target.addEventListener("x", (e) => (e.preventDefault(), e.stopImmediatePropagation()));
  target.addEventListener("x", () => seen.push("halted"));
  log("dispatch", target.dispatchEvent(new CustomEvent("x", { detail: 1, cancelable: true })), seen.splice(0));
  stop.abort();
  log("again", target.dispatchEvent(new Event("x")), seen.splice(0));
  await attempt("no event", () => target.dispatchEvent({ type: "x" }));
  await attempt("no type", () => new Event());

  const controller = new AbortController();
  const any = AbortSignal.any([new AbortController().signal, controller.signal]);
  controller.signal.onabort = (e) => seen.push(["onabort", e.isTrusted, any.aborted]);
  any.addEventListener("abort", () => seen.push(any.reason));
  controller.abort("why");
  controller.abort("again");
  log("abort", seen.splice(0), controller.signal.reason, String(any), Object.keys(any));
  await attempt("throwIfAborted", () => AbortSignal.abort().throwIfAborted());
  await attempt("constructor", () => new AbortSignal());
  await attempt("negative timeout", () => AbortSignal.timeout(-1));
  const timed = AbortSignal.timeout(1);
  await new Promise((resolve) => setTimeout(resolve, 5));
  log("timeout", timed.reason, timed.reason.message);

  const error = new DOMException("gone", { name: "NotFoundError", cause: 1 });
  log(
    "DOMException",
    error instanceof Error,
    String(error),
    error.code,
    error.cause,
    error.stack.split("\n")[0],
    Object.keys(error),
  );
  log(
    "constants",
    DOMException.ABORT_ERR,
    DOMException.URL_MISMATCH_ERR,
    DOMException.INUSE_ATTRIBUTE_ERR,
    new DOMException().code,
  );

  queueMicrotask(() => seen.push("microtask"));
  await Promise.resolve().then(() => seen.push("promise"));
  log("order", seen.splice(0));

  const observed = new Promise((resolve) =>
    new PerformanceObserver((list) => resolve(list.getEntries())).observe({ entryTypes: ["measure"] }),
  );
  performance.mark("a", { startTime: 1 });
  performance.mark("b", { startTime: 4, detail: { n: 1 } });
  performance.measure("ab", "a", "b");
  log(
    "timeline",
    performance.getEntries().map((e) => e.toJSON()),
    (await observed).map((e) => e.name),
  );
  performance.markResourceTiming({ startTime: 2, endTime: 5 }, "http://h/", "fetch", globalThis, "", {}, 200);
  log(
    "resource",
    performance.getEntriesByType("resource").map((e) => [e.name, e.duration]),
  );
  await attempt("unknown mark", () => performance.measure("x", "none"));
  log("clock", Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 5000);
};
