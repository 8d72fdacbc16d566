// server_test.go has the server.
export default async ({ log, attempt }) => {
  const { TEST_SERVER: base, TEST_OTHER_SERVER: other, TEST_CLOSED_SERVER: closed } = process.env;
  const echo = async (path, init) => (await fetch(base + path, init)).json();
  const failure = (promise) => promise.catch((error) => [error.name, error.message, error.cause?.code]);

  const response = await fetch(`${base}/status/418#fragment`);
  log(
    "head",
    response.status,
    response.statusText,
    response.ok,
    response.url.slice(base.length),
    response.type,
    response.headers.getSetCookie(),
    response.headers.get("x-latin"),
  );
  await attempt("immutable", () => response.headers.set("a", "b"));
  log("get", await echo("/echo?q=é%"));
  log("post", await echo("/echo", { method: "POST", body: "é", headers: { "X-Own": "é", "User-Agent": "mine" } }));
  log(
    "upload",
    await echo("/echo", {
      method: "PUT",
      duplex: "half",
      body: (async function* () {
        yield "a";
        yield new Uint8Array([98]);
      })(),
    }),
  );
  log(
    "upload fails",
    await failure(
      echo("/echo", {
        method: "PUT",
        duplex: "half",
        body: new ReadableStream({
          pull() {
            throw new Error("dry");
          },
        }),
      }),
    ),
  );
  log("no body", (await fetch(`${base}/status/204`)).body, (await fetch(`${base}/echo`, { method: "HEAD" })).body);

  const post = { method: "POST", body: "kept", headers: { authorization: "secret" } };
  for (const status of [302, 303, 307]) log(`redirect ${status}`, await echo(`/redirect/${status}?to=/echo`, post));
  const moved = await fetch(`${base}/redirect/308?to=${other}/echo`, post);
  log("other origin", moved.redirected, moved.url === `${other}/echo`, await moved.json());
  log("manual", (await fetch(`${base}/redirect/301?to=/x`, { redirect: "manual" })).headers.get("location"));
  log(
    "refused redirects",
    await failure(fetch(`${base}/redirect/301?to=/x`, { redirect: "error" })),
    await failure(fetch(`${base}/loop`)),
  );

  for (const encoding of ["gzip", "deflate", "raw", "br"])
    log(encoding, (await (await fetch(`${base}/compressed/${encoding}`)).text()).length);

  // The server sends its next line only when it is told to, so a body that did not stream would hang.
  const events = (await fetch(`${base}/events`)).body.pipeThrough(new TextDecoderStream()).getReader();
  log("streamed", await events.read(), (await fetch(`${base}/next`)).status, await events.read());
  await events.cancel();
  log("the server sees a cancel", (await fetch(`${base}/gone`)).status);

  const stop = new AbortController();
  const reading = (await fetch(`${base}/events`, { signal: stop.signal })).text();
  stop.abort();
  await attempt("abort in the body", () => reading);
  log("the server sees an abort", (await fetch(`${base}/gone`)).status);
  await attempt("timeout", () => fetch(`${base}/hang`, { signal: AbortSignal.timeout(20) }));
  await attempt("aborted already", () => fetch(base, { signal: AbortSignal.abort("why") }));
  log("cut short", await failure((await fetch(`${base}/cut`)).text()));
  log("refused", await failure(fetch(closed)));
};
