import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { events, host, raw, serve, text } from "./helpers.js";

export default async ({ log, attempt }) => {
  log("names", http.METHODS, http.STATUS_CODES, http.maxHeaderSize);
  let handle;
  const server = http.createServer((request, response) => handle(request, response));
  const port = await serve(server);
  const CLOSE = "Host: h\r\nConnection: close\r\n";
  const exchange = async (label, handler, request = `GET / HTTP/1.1\r\n${CLOSE}\r\n`) => {
    handle = handler;
    log(label, await raw(port, request));
  };
  const hello = (_, response) => response.end("héllo");
  const echo = async (request, response) => response.end(await text(request).catch(() => ""));

  await exchange("end", hello);
  await exchange("HEAD", hello, `HEAD / HTTP/1.1\r\n${CLOSE}\r\n`);
  await exchange("HTTP/1.0", hello, "GET / HTTP/1.0\r\n\r\n");
  await exchange("no content", (_, response) => response.writeHead(204).end("dropped"));
  await exchange("chunks", (_, response) => {
    response.writeHead(201, "Made", { "X-List": ["a", "b"], Trailer: "X-Sum" }).write("one");
    response.write("");
    response.addTrailers({ "X-Sum": 7 });
    response.end("74776f", "hex");
  });
  await exchange("piped", (_, response) =>
    pipeline(Readable.from(["a", "b"]), response).then(() => log("pipeline ends")),
  );
  await exchange("raw headers", (_, response) =>
    response.writeHead(200, ["A", "1", "A", "2", "Content-Length", "1"]).end("x"),
  );
  await exchange("headers", async (_, response) => {
    response
      .setHeader("X-A", 1)
      .appendHeader("x-a", "2")
      .setHeaders(new Map([["X-Gone", "x"]]))
      .removeHeader("x-gone");
    Object.assign(response, { statusCode: 404, sendDate: false });
    log(
      "header methods",
      { ...response.getHeaders() },
      response.getHeaderNames(),
      response.hasHeader("X-a"),
      response.headersSent,
    );
    await attempt("bad name", () => response.setHeader("a b", "c"));
    await attempt("bad value", () => response.setHeader("a", "b\r\nc: d"));
    await attempt("no value", () => response.setHeader("a"));
    await attempt("bad status", () => response.writeHead(42));
    await attempt("bad body", () => response.end(5));
    response.flushHeaders();
    await attempt("too late", () => response.setHeader("a", "b"));
    response.end();
  });

  const repeated = "Cookie: a\r\nCookie: b\r\nUser-Agent: 1\r\nUSER-AGENT: 2\r\nx: \xe9 \r\nX: 2\r\nSet-Cookie: s\r\n";
  await exchange(
    "request",
    async (request, response) => {
      log(
        "head",
        request.method,
        request.url,
        request.httpVersion,
        request.headers,
        request.rawHeaders,
        { ...request.headersDistinct }.x,
      );
      log("body", await text(request), request.trailers, request.complete, request.socket?.remoteAddress ?? host);
      events(response.end(), "finish").then((seen) => log("response events", seen, response.writableEnded));
    },
    `PUT /a?b=%20 HTTP/1.1\r\n${CLOSE}${repeated}Transfer-Encoding: chunked\r\n\r\n2;ext=1\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n`,
  );
  await exchange(
    "pipelined",
    (request, response) => setTimeout(() => response.end(request.url), request.url === "/1" ? 5 : 0),
    `POST /1 HTTP/1.1\r\nHost: h\r\nContent-Length: 6\r\n\r\nunreadGET /2 HTTP/1.1\r\n${CLOSE}\r\n`,
  );
  await exchange("continue", echo, `POST / HTTP/1.1\r\n${CLOSE}Expect: 100-continue\r\nContent-Length: 2\r\n\r\nok`);
  await exchange("expectation", echo, `GET / HTTP/1.1\r\n${CLOSE}Expect: much\r\n\r\n`);

  for (const [label, request] of Object.entries({
    "no host": "GET / HTTP/1.1\r\n\r\n",
    "other protocol": "\x16\x03\x01",
    "bad version": "GET / HTTP/x\r\n\r\n",
    "bad header": `GET / HTTP/1.1\r\n${CLOSE}a b: c\r\n\r\n`,
    "two lengths": `POST / HTTP/1.1\r\n${CLOSE}Content-Length: 1\r\nContent-Length: 2\r\n\r\nab`,
    "signed length": `POST / HTTP/1.1\r\n${CLOSE}Content-Length: +1\r\n\r\na`,
    "length and chunks": `POST / HTTP/1.1\r\n${CLOSE}Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n`,
    "bad chunk": `POST / HTTP/1.1\r\n${CLOSE}Transfer-Encoding: chunked\r\n\r\nzz\r\n`,
    "huge head": `GET / HTTP/1.1\r\n${CLOSE}X: ${"x".repeat(17000)}\r\n\r\n`,
  })) {
    await exchange(label, echo, request);
  }
  server.once("clientError", (error, socket) => socket.end(error.code));
  await exchange("clientError", echo, "get\r\n");

  await exchange(
    "upgrade that nobody wants",
    hello,
    "GET / HTTP/1.1\r\nHost: h\r\nConnection: upgrade, close\r\nUpgrade: x\r\n\r\n",
  );
  server.once("upgrade", (request, socket, head) => socket.end(`${request.headers.upgrade} ${head}`));
  await exchange("upgrade", hello, "GET / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\nearly");

  const leaving = net.connect(port, host);
  const left = new Promise((resolve) => {
    handle = (request, response) => {
      resolve(Promise.all([events(request, "aborted"), events(response, "finish")]));
      response.write("event\n");
    };
  });
  leaving.once("data", () => leaving.destroy()).write("GET / HTTP/1.1\r\nHost: h\r\n\r\n");
  log("client leaves", await left);

  handle = hello;
  const idle = net.connect(port, host);
  idle.write("GET / HTTP/1.1\r\nHost: h\r\n\r\n");
  await once(idle, "data");
  await Promise.all([once(server.close(), "close"), once(idle, "close")]);
  log("close drops idle connections", server.listening, server instanceof net.Server, server.keepAliveTimeout);
};
