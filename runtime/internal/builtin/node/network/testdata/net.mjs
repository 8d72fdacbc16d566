import { AsyncLocalStorage } from "node:async_hooks";
import dns from "node:dns";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { promisify } from "node:util";
import { events, host, serve, text } from "./helpers.js";

export default async ({ log, attempt, dir }) => {
  log(
    "isIP",
    [
      "1.2.3.4",
      "01.2.3.4",
      "1.2.3",
      "256.1.1.1",
      "::1",
      "::ffff:1.2.3.4",
      "fe80::1%eth0",
      "[::1]",
      "",
      "a",
      undefined,
    ].map(net.isIP),
  );
  const list = new net.BlockList();
  list.addSubnet("10.1.2.3", 8);
  list.addRange("192.0.2.5", "192.0.2.9");
  list.addSubnet("fc00::", 7, "ipv6");
  list.addAddress("::1", "ipv6");
  log(
    "rules",
    list.rules,
    ["10.255.0.1", "11.0.0.0", "192.0.2.9", "192.0.2.10", "nonsense"].map((each) => list.check(each)),
  );
  log(
    "rules of IPv6",
    ["fd00::1", "fe00::", "::1", "::ffff:10.0.0.1"].map((each) => list.check(each, "ipv6")),
  );

  const echo = net.createServer((socket) => socket.on("error", () => {}).pipe(socket));
  log("before", echo.address(), echo.listening);
  const port = await serve(echo);
  const hide = (error) => [
    error.message.replace(port, "PORT"),
    error.code,
    error.syscall,
    error.address,
    error.port === port,
  ];
  log("address", { ...echo.address(), port: 0 }, echo.listening, echo instanceof net.Server);

  const client = net.createConnection({ host, port, noDelay: true, keepAlive: true });
  log("connecting", client.connecting, client.pending, client.readyState);
  client.write("é ");
  client.on("connect", () => {
    log(
      "connected",
      client.readyState,
      client.remoteAddress,
      client.remoteFamily,
      client.remotePort === port,
      client.address().port === client.localPort,
    );
    client.end("done");
  });
  log(
    "events",
    await events(client.setEncoding("utf8").resume(), "connect", "ready", "end"),
    client.bytesWritten,
    client.bytesRead,
    client.readyState,
  );
  client.connect(port, host).removeAllListeners("connect").end("again");
  log("reconnected", await text(client));

  const large = net.connect(port, host);
  log("backpressure", large.write(Buffer.alloc(5_000_000, "x")));
  log("large", (await text(large.end())).length);
  const idle = net.connect({ port, host, timeout: 10 });
  await once(idle, "timeout");
  log("timeout leaves it open", idle.destroyed, idle.timeout);
  idle.destroy();
  const lookup = (name, options, callback) => {
    log("asked for", name, options.all);
    callback(null, [{ address: host, family: 4 }]);
  };
  log("own lookup", await text(net.connect({ host: "localhost", port, lookup }).end("found")));
  log(
    "refusing lookup",
    await events(net.connect({ host: "localhost", port, lookup: (...args) => args[2](new RangeError("no")) })),
  );
  list.addAddress(host);
  log("blocked", await events(net.connect({ host, port, blockList: list })));
  const controller = new AbortController();
  log("aborted", await events(net.connect({ host, port, signal: controller.signal }, () => controller.abort())));

  const [taken] = await once(net.createServer().listen(port, host), "error");
  log("in use", ...hide(taken));
  await attempt("twice", () => echo.listen(0, host));
  await attempt("port", () => net.connect(70000, host));
  await attempt("no port", () => net.connect({ host }));
  log("close", await new Promise((resolve) => echo.close((...args) => resolve(args))), echo.listening, echo.address());
  log("close again", await new Promise((resolve) => echo.close(resolve)));
  const refused = net.connect(port, host).on("error", (error) => log("refused", ...hide(error)));
  log("refused events", await events(refused));

  const storage = new AsyncLocalStorage();
  const half = net.createServer({ allowHalfOpen: true }, (socket) => {
    const context = storage.getStore();
    socket.resume().on("end", () => setImmediate(() => socket.end(`after your end, in ${context}`)));
  });
  log("half open", await text(net.connect(await storage.run("listener", () => serve(half)), host).end()));
  half.close();

  const abrupt = net.createServer((socket) => {
    socket.once("data", (data) =>
      String(data) === "reset" ? socket.resetAndDestroy() : socket.write("a") && socket.write("b") && socket.destroy(),
    );
  });
  const abruptPort = await serve(abrupt);
  const send = (message) =>
    net.connect(abruptPort, host, function () {
      this.write(message);
    });
  log("written before destroy", await text(send("go")));
  log("reset", await events(send("reset")));
  abrupt.close();

  process.chdir(dir);
  const local = net.createServer((socket) => socket.end(`over a path, ${socket.remoteAddress}`));
  await once(local.listen("s.sock"), "listening");
  log("unix", local.address(), fs.statSync("s.sock").isSocket(), await text(net.connect("s.sock")));
  await once(local.close(), "close");
  const [missing] = await once(net.connect({ path: "s.sock" }), "error");
  log("unix gone", missing.message, { ...missing });

  log(
    "lookup",
    await dns.promises.lookup("localhost", 4),
    await promisify(dns.lookup)("::1"),
    await dns.promises.lookup(host, { all: true }),
  );
  await attempt("lookup type", () => dns.lookup(1, () => {}));
  await attempt("servers", () => new dns.Resolver().setServers(["nonsense"]));
};
