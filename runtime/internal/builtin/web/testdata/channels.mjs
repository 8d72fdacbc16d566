import { channel, tracingChannel } from "node:diagnostics_channel";
import { ReadableStream as Exported } from "node:stream/web";
import vm from "node:vm";
import { isMainThread, markAsUncloneable, receiveMessageOnPort } from "node:worker_threads";

export default async ({ log, attempt }) => {
  const keepsNodeAlive = setInterval(() => {}, 1000);
  const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
  const { port1, port2 } = new MessageChannel();
  const sent = { n: [1] };
  port1.postMessage("early");
  port1.postMessage(sent);
  log(
    "port",
    receiveMessageOnPort(port2),
    await new Promise((resolve) => port2.once("message", (value) => resolve([value, value === sent]))),
    isMainThread,
  );
  markAsUncloneable(sent);
  await attempt("marked", () => structuredClone([sent]));
  port2.onmessage = () => {}; // Node waits only for a port that is listened to
  port1.close();
  log("closed", (await next(port2, "close")).type);
  const [one, two] = [new BroadcastChannel("c"), new BroadcastChannel("c")];
  one.postMessage(1);
  log("broadcast", (await next(two, "message")).data, Exported === ReadableStream, navigator.userAgent);

  const open = async () => {
    const socket = new WebSocket(`${process.env.TEST_SERVER}/socket`, ["other", "echo"]);
    await attempt("send too early", () => socket.send("x"));
    await next(socket, "open");
    return socket;
  };
  const ending = async (socket) =>
    next(socket, "close").then((event) => [event.code, event.reason, event.wasClean, socket.readyState]);
  const socket = await open();
  socket.send("é");
  log("text", socket.protocol, (await next(socket, "message")).data);
  socket.binaryType = "arraybuffer";
  socket.send(new Blob([new Uint8Array([1, 2])]));
  log("binary", new Uint8Array((await next(socket, "message")).data));
  socket.send("leave");
  log("the server closes", await ending(socket));
  const second = await open();
  second.close(3000, "done");
  log("the client closes", second.readyState, await ending(second));
  const refused = new WebSocket(process.env.TEST_CLOSED_SERVER);
  log("refused", await Promise.all([next(refused, "error").then((event) => event.type), ending(refused)]));
  await attempt("bad scheme", () => new WebSocket("ftp://host.invalid"));

  const seen = [];
  channel("plain").subscribe((message, name) => seen.push([message, name]));
  channel("plain").publish(1);
  const tracing = tracingChannel("work");
  tracing.subscribe(
    Object.fromEntries(
      ["start", "end", "asyncStart", "asyncEnd", "error"].map((stage) => [
        stage,
        (context) => seen.push([stage, { ...context }]),
      ]),
    ),
  );
  log(
    "traced",
    tracing.traceSync((n) => n + 1, {}, null, 1),
    await tracing.tracePromise(() => Promise.reject("no")).catch((why) => why),
    seen,
  );

  log(
    "vm",
    vm.runInThisContext("var fromScript = 2; fromScript * 2"),
    globalThis.fromScript,
    vm.compileFunction("return a", ["a"])(3),
  );
  await attempt("vm syntax", () => new vm.Script("("));
  await attempt("vm throws", () => vm.runInThisContext("throw new RangeError()"));
  clearInterval(keepsNodeAlive);
};
