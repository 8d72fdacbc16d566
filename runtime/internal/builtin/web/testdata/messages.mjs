export default async ({ log, attempt }) => {
  const headers = new Headers([
    ["B", " 1 "],
    ["a", "x"],
    ["b", "2"],
    ["Set-Cookie", "a=1"],
    ["set-cookie", "b=2"],
  ]);
  log("headers", [...headers], headers.get("SET-COOKIE"), headers.getSetCookie(), headers.has("c"), [
    ...new Headers(headers).keys(),
  ]);
  for (const init of [{ "a b": "1" }, { a: "1\r\nb: 2" }, { a: "€" }, [["a"]], null])
    await attempt("bad header", () => new Headers(init));

  for (const body of [
    "é",
    new URLSearchParams({ a: "b c" }),
    new Uint8Array([1, 2, 3]).subarray(1),
    new Blob(["x"], { type: "a/b" }),
    ReadableStream.from([new Uint8Array([65])]),
    null,
    5,
  ]) {
    const response = new Response(body);
    const copy = response.clone();
    log(
      "body",
      response.headers.get("content-type"),
      await response.bytes(),
      response.bodyUsed,
      copy.bodyUsed,
      copy.body && (await Array.fromAsync(copy.body)),
      copy.bodyUsed,
    );
    await attempt("read twice", () => response.text());
  }
  const json = Response.json({ a: 1 }, { status: 201, statusText: "Made" });
  log("json", json.status, json.ok, json.statusText, json.type, [...json.headers], await json.json());
  log(
    "special",
    Response.error().type,
    Response.error().status,
    Response.redirect("http://h/x", 307).headers.get("location"),
  );
  await attempt("bad status", () => new Response("", { status: 99 }));
  await attempt("body of 204", () => new Response("", { status: 204 }));

  const request = new Request("http://h/p#f", {
    method: "post",
    body: "text",
    headers: { a: "1" },
    redirect: "manual",
  });
  const copy = request.clone();
  const next = new Request(request, { method: "patch" });
  log(
    "request",
    copy.url,
    copy.method,
    next.method,
    next.redirect,
    next.cache,
    [...next.headers],
    request.bodyUsed,
    await next.text(),
    await copy.text(),
    next.signal.aborted,
  );
  for (const args of [
    ["/relative"],
    ["http://u:p@h"],
    ["http://h", { body: "x" }],
    ["http://h", { method: "PUT", body: new ReadableStream() }],
    ["http://h", { method: "a b" }],
  ]) {
    await attempt("bad request", () => new Request(...args));
  }

  const form = new FormData();
  form.append('a"é', "one\ntwo");
  form.append("file", new Blob([new Uint8Array([0, 255])], { type: "a/b" }), "dir/x.bin");
  form.append("n", 1);
  form.set("n", 2);
  const describe = (form) =>
    Promise.all(
      Array.from(form, async ([name, value]) => [
        name,
        typeof value === "string" ? value : [value.name, value.type, await value.bytes()],
      ]),
    );
  log(
    "form",
    await describe(await new Response(form).formData()),
    await describe(await new Response(new URLSearchParams("a=1&a=2")).formData()),
  );
  await attempt("not a form", () => new Response("x").formData());
  const digest = "ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs=";
  for (const integrity of [`sha256-${digest}`, "sha256-AAAA", `sha256-${digest} sha512-AAAA`, "md5-AAAA"]) {
    const outcome = fetch("data:,a", { integrity }).then((response) => response.text());
    log(integrity, await outcome.catch((error) => error.cause.message));
  }
  for (const url of ["data:,a%20b", "data:text/x;base64,w6k=", "data:x", "file:///etc/none"]) {
    await attempt(url, () =>
      fetch(url).then(async (response) => [response.headers.get("content-type"), await response.text()]),
    );
  }
};
