import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { answer, events, host, serve, text } from "./helpers.js";

export default async ({ log, attempt }) => {
  // The Go test makes these. All but the authority are for secure.invalid and 127.0.0.1.
  const { authority, good, expired, selfSigned } = JSON.parse(process.env.PARITY_CERTIFICATES);
  const ca = authority.cert;

  const echo = tls.createServer({ ...good, ALPNProtocols: ["two", "one"] }, (socket) => {
    socket.on("error", () => {}).write(`${socket.servername} `);
    socket.pipe(socket);
  });
  const port = await serve(echo);
  const client = tls.connect(port, host, { ca, servername: "secure.invalid", ALPNProtocols: ["one", "two"] });
  client.write("early ");
  await once(client, "secureConnect");
  const { subject, issuer, subjectaltname, valid_to, serialNumber, fingerprint256 } = client.getPeerCertificate();
  log(
    "session",
    client.authorized,
    client.encrypted,
    client.alpnProtocol,
    client.getProtocol(),
    client.remoteAddress,
    client instanceof net.Socket,
  );
  log("certificate", { ...subject }, { ...issuer }, subjectaltname, valid_to, serialNumber, fingerprint256.length);
  log("echo", await text(client.end("late")));
  log(
    "large",
    (await text(tls.connect({ host, port, ca: [Buffer.from(ca)] }).end(Buffer.alloc(2_000_000, "x")))).length,
  );
  log(
    "events",
    await events(
      tls
        .connect({ host, port, ca, maxVersion: "TLSv1.2" }, function () {
          this.end();
        })
        .resume(),
      "connect",
      "secureConnect",
      "end",
    ),
  );
  const plain = net.connect(port, host);
  await once(plain, "connect");
  log("over a socket", await text(tls.connect({ socket: plain, host, ca }).end("wrapped")));

  const verdict = (label, options) => attempt(label, () => text(tls.connect({ host, port, ...options }).end("sent")));
  await verdict("unknown authority", {});
  await verdict("wrong name", { ca, servername: "other.invalid" });
  await verdict("own check passes", { ca, servername: "other.invalid", checkServerIdentity: () => undefined });
  await verdict("own check fails", { ca, checkServerIdentity: () => new RangeError("pinned") });
  echo.setSecureContext(expired);
  await verdict("expired", { ca });
  echo.setSecureContext(selfSigned);
  await verdict("self-signed", {});
  await verdict("self-signed and trusted", { ca: selfSigned.cert });
  const lenient = tls.connect({ host, port, rejectUnauthorized: false });
  await once(lenient, "secureConnect");
  log("lenient", lenient.authorized, lenient.authorizationError);
  lenient.destroy();
  await once(echo.close(), "close");

  let connections = 0;
  const server = https.createServer(
    { ...good, ca, requestCert: true, rejectUnauthorized: false },
    async (request, response) => {
      const { authorized, encrypted } = request.socket;
      response.end(`${await text(request)} ${encrypted} ${authorized}`);
    },
  );
  const url = `https://${host}:${await serve(server.on("secureConnection", () => connections++))}/`;
  log(
    "https",
    await answer(https.request(url, { ca, method: "POST" }).end("body")),
    await answer(https.get(url, { ca })),
    connections,
  );
  log(
    "a pooled socket lends no trust",
    await answer(https.get(url)).catch((error) => /certificate/.test(error.message)),
  );
  log("client certificate", await answer(https.get(url, { agent: new https.Agent({ ca, ...good }) })));
  await attempt("plain client", () => answer(http.get(url.replace("https", "http"))));
  await attempt("protocol", () => https.get(url.replace("https", "http")));

  const proxy = http.createServer().on("connect", (_, socket) => {
    const onward = net.connect(server.address().port, host, () =>
      socket.write("HTTP/1.1 200 OK\r\n\r\n", () => socket.pipe(onward).pipe(socket)),
    );
    for (const each of [socket, onward]) each.on("error", () => {});
  });
  const [, socket] = await once(
    http.request({ host, port: await serve(proxy), method: "CONNECT", path: "secure.invalid:443" }).end(),
    "connect",
  );
  const createConnection = () => tls.connect({ socket, ca, servername: "secure.invalid" });
  log("tunnel", await answer(https.get(url, { createConnection })));
  server.close();
  proxy.close();

  const strict = tls.createServer({ ...good, ca, requestCert: true }, (each) => each.end("welcome"));
  const strictPort = await serve(strict);
  const greeting = (identity) => text(tls.connect({ host, port: strictPort, ca, ...identity })).catch(() => "");
  log("required certificate", await greeting(good), await greeting(selfSigned), await greeting({}));
  strict.close();
};
