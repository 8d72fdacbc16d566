import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { answer, events, host, serve, text } from "./helpers.js";

export default async ({ log, attempt, dir }) => {
  // This server knows no HTTP. It answers once a request ends with the given text.
  let script;
  const literal = net.createServer((socket) => {
    let seen = "";
    socket
      .on("error", () => {})
      .on("data", (chunk) => {
        seen += chunk;
        if (seen.endsWith(script.last)) script.act(socket, seen.replace(`:${literalPort}`, ":PORT"));
      });
  });
  const literalPort = await serve(literal);
  const base = `http://${host}:${literalPort}`;
  const sends = (label, last, start) => {
    const act = (socket, seen) => {
      log(label, seen);
      socket.end("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n");
    };
    script = { last, act };
    return answer(start());
  };
  await sends("get", "\r\n\r\n", () =>
    http.get(`http://me:p%40ss@${host}:${literalPort}/a b?c#d`, { headers: { "X-A": [1, 2], cookie: ["a", "b"] } }),
  );
  await sends("post", "é", () => http.request(new URL(base), { method: "post", path: "/p", agent: false }).end("é"));
  await sends("empty post", "\r\n\r\n", () => http.request({ host, port: literalPort, method: "POST" }).end());
  await sends("streamed", "0\r\n\r\n", () =>
    Readable.from(["a", "bc"]).pipe(http.request(base, { method: "PUT", headers: { Host: "other" } })),
  );
  await sends("own socket", "\r\n\r\n", () =>
    http.get({ host: "::ffff:127.0.0.1", port: literalPort, createConnection: () => net.connect(literalPort, host) }),
  );

  const receives = (label, reply, options = {}) => {
    script = { last: "\r\n\r\n", act: (socket) => socket.end(reply) };
    return attempt(label, () =>
      answer(http.get(base, { agent: false, ...options }).on("information", (info) => log("information", info))),
    );
  };
  await receives("until close", "HTTP/1.0 404 Nope\r\nSet-Cookie: a\r\nSet-Cookie: b\r\n\r\nall of it");
  await receives(
    "chunked",
    "HTTP/1.1 103 Early\r\nLink: x\r\n\r\nHTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\nA\r\n0123456789\r\n0\r\n\r\n",
  );
  await receives("head", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n", { method: "HEAD" });
  await receives("not modified", "HTTP/1.1 304 Same\r\nContent-Length: 99\r\n\r\n");
  await receives("cut short", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nsome");
  await receives("hang up", "");
  await receives("other protocol", "SSH-2.0\r\n");
  await receives("huge head", `HTTP/1.1 200 OK\r\nX: ${"x".repeat(200)}\r\n\r\n`, { maxHeaderSize: 100 });

  const follow = (label, act, request) => {
    script = { last: "\r\n\r\n", act };
    return events(request, "socket", "finish", "response", "timeout", "upgrade").then((seen) => log(label, seen));
  };
  const alone = (options, listener) => http.get(base, { agent: false, ...options }, listener);
  await follow(
    "events",
    (socket) => socket.end("HTTP/1.1 200 OK\r\n\r\n"),
    alone({}, (response) => response.resume()),
  );
  const slow = alone();
  await follow("timeout", () => slow.setTimeout(5, () => slow.destroy()), slow);
  const controller = new AbortController();
  await follow("aborted", () => controller.abort(), alone({ signal: controller.signal }));
  let stopped;
  const stopping = alone({}, (response) => {
    stopped = events(
      response.once("data", () => stopping.destroy()),
      "aborted",
      "end",
    );
  });
  await follow("destroyed in the body", (socket) => socket.write("HTTP/1.1 200 OK\r\n\r\nsome"), stopping);
  log("its response", await stopped);
  script.act = (socket) => socket.end("HTTP/1.1 101 Go\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\nfirst bytes");
  const [switched, socket, head] = await once(alone(), "upgrade");
  log("upgrade", switched.statusCode, head + (await text(socket)));
  await once(literal.close(), "close");
  log("refused", await events(alone()));

  await attempt("protocol", () => http.get(base.replace("http", "https")));
  await attempt("URL", () => http.get("nonsense"));
  await attempt("path", () => http.get(base, { path: "/a b" }));
  await attempt("method", () => http.request(base, { method: "A B" }));

  let connections = 0;
  const server = http.createServer((request, response) => request.pipe(response)).on("connection", () => connections++);
  const port = await serve(server);
  const post = (options, body) => http.request({ host, port, method: "POST", ...options }).end(body);
  const agent = new http.Agent({ keepAlive: true, maxSockets: 2 });
  const storage = new AsyncLocalStorage();
  const contexts = [];
  const bodies = ["a", "b", "c", "d", "e"].map((body) =>
    storage.run(body, () =>
      answer(post({ agent }, body).on("response", () => contexts.push(body === storage.getStore()))),
    ),
  );
  log(
    "pool",
    (await Promise.all(bodies)).map((each) => each[2]),
    connections,
    contexts,
  );
  await new Promise(setImmediate);
  const reusing = post({ agent }, "f");
  log("reused", await answer(reusing), reusing.reusedSocket, connections);
  agent.destroy();

  const upload = http.request({ host, port, method: "POST" });
  const [[, , echoed]] = await Promise.all([
    answer(upload),
    pipeline(Readable.from(Array(50).fill("x".repeat(60_000))), upload),
  ]);
  log("large", echoed.length);
  const expecting = http.request({ host, port, method: "POST", headers: { Expect: "100-continue" } });
  log("continue", (await answer(expecting.on("continue", () => expecting.end("go"))))[2]);

  class Redirecting extends http.Agent {
    createConnection(_, callback) {
      log("own agent connects");
      setImmediate(() => callback(null, net.connect(port, host)));
    }
  }
  log("own agent", (await answer(post({ agent: new Redirecting() }, "routed")))[2]);
  await once(server.close(), "close");

  process.chdir(dir);
  await once(server.listen("h.sock"), "listening");
  log(
    "socketPath",
    (await answer(http.request({ host, port, socketPath: "h.sock", path: "/x", method: "POST" }).end("local")))[2],
  );
  server.close();
};
