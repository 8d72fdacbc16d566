import EventEmitter, { errorMonitor, getEventListeners, on, once } from "node:events";

export default async ({ log, attempt }) => {
  const e = new EventEmitter();
  const second = (...args) => log("second", args);
  e.on("newListener", (name) => log("new", name)).on("removeListener", (name, listener) =>
    log("removed", name, (listener.listener ?? listener) === second),
  );
  e.once("x", second).prependListener("x", function () {
    log("first", this === e);
    e.on("x", () => log("added while emitting"));
  });
  log(
    "lists",
    e.listeners("x")[1] === second,
    e.rawListeners("x")[1].listener === second,
    e.listenerCount("x", second),
    e.eventNames(),
  );
  log("emit", e.emit("x", 1, 2), e.emit("y"), e.emit("toString"), getEventListeners(e, "x").length);
  log(
    "cleared",
    e.removeAllListeners().eventNames(),
    e._eventsCount,
    e.getMaxListeners(),
    EventEmitter.EventEmitter === EventEmitter,
  );

  e.on(errorMonitor, (error) => log("monitor", error));
  await attempt("error", () => e.emit("error", new RangeError("r")));
  await attempt("listener", () => e.on("x"));
  await attempt("limit", () => e.setMaxListeners(-1));

  function Old() {
    EventEmitter.call(this);
  }
  Object.setPrototypeOf(Old.prototype, EventEmitter.prototype);
  for (const made of [new Old(), Object.assign({}, EventEmitter.prototype), new (class extends EventEmitter {})()]) {
    made.once("x", second).emit("x", "inherited");
  }

  const capturing = new EventEmitter({ captureRejections: true }).on("x", () => Promise.reject(new TypeError("t")));
  capturing.emit("x");
  log("captured", await once(capturing, "error"));

  setImmediate(() => e.emit("ready", 1, 2));
  log("once", await once(e, "ready"), e.listenerCount("error"));
  setImmediate(() => e.emit("error", new SyntaxError("s")));
  await attempt("once fails", () => once(e, "ready"));
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await attempt("once aborts", () => once(e, "ready", { signal: controller.signal }));

  const ticks = on(e, "tick", { close: ["end"] });
  for (const name of ["tick", "tick", "end", "tick"]) e.emit(name, name);
  for await (const tick of ticks) log("on", tick);
  log("left", e.listenerCount("tick"));
};
