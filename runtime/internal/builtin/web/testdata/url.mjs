import url from "node:url";

export default async ({ log, attempt }) => {
  const parts = (u) => [u.href, u.origin, u.username, u.password, u.host, u.port, u.pathname, u.search, u.hash];
  for (const args of [
    ["HTTP://user:p w@Bücher.example:80/a/../b c^|?q=é '#h `"],
    ["x?q=a b", "http://localhost/a/b/c"],
    ["//other/p", "https://h:8443"],
    ["http://[::FFFF:1.2.3.4]:1/"],
    ["http://0x7f.1/"],
    ["file:///C|/x\\y"],
    ["mailto:a@b?x"],
    ["blob:https://h/id"],
    ["git+ssh://git@h/r.git"],
    ["relative"],
    ["http://a b/"],
    ["http://h:99999"],
    ["", "http://h/p?q#f"],
    ["x", ""],
    ["http://h/?"],
  ])
    await attempt(args.join(" on "), () => parts(new URL(...args)));
  log(
    "canParse",
    URL.canParse("a:b"),
    URL.canParse("/x"),
    URL.parse("/x"),
    JSON.stringify(URL.parse("/x", "http://h")),
  );

  const u = new URL("http://h/p?a=1");
  const params = u.searchParams;
  Object.assign(u, { protocol: "https", port: "443", hostname: "é.test", pathname: "a b?", hash: "f", username: "@" });
  params.append("b c", "&é~*");
  log("setters", u.href);
  u.search = "?z=1&y=2&z=3";
  log("linked", [...params], params.size, params.getAll("z"), params.has("z", "3"), params.get("none"));
  params.sort();
  params.set("z", "4");
  log("sorted", u.href);
  for (const name of [...params.keys()]) params.delete(name);
  log("emptied", u.href);
  for (const init of [
    "?a=%zz%41&&b&=c=d+%E9%",
    { a: 1, b: [2, 3] },
    [["a", "1"]],
    new Map([["k", "v"]]),
    [["a"]],
    undefined,
  ]) {
    await attempt("params", () => [[...new URLSearchParams(init)], `${new URLSearchParams(init)}`]);
  }

  for (const windows of [false, true]) {
    for (const href of ["file:///C:/a%20b/%C3%A9", "file://host/share", "file:///a%2Fb", "http://h/", "plain"]) {
      await attempt(`fileURLToPath ${href}`, () => url.fileURLToPath(href, { windows }));
    }
  }
  log(
    "domains",
    url.domainToASCII("español.test"),
    url.domainToUnicode("xn--espaol-zwa.test"),
    url.domainToASCII("a b"),
  );
  log("http options", { ...url.urlToHttpOptions(new URL("https://a:b%20@[::1]:8/p?q#h")) });
  for (const text of [
    "http://u:p@Host:81/a b?x=1#h",
    "/p?x",
    "//h/p",
    "https://h",
    "mailto:a@b",
    "file:///x",
    "http://[::1]:2/",
    "a\\b",
    "",
  ]) {
    log(`parse ${text}`, url.parse(text));
  }
  log(
    "format",
    url.format({ protocol: "https", hostname: "::1", port: 1, pathname: "a#", search: "q", hash: "h", auth: "u:p w" }),
  );
  log("format URL", url.format(new URL("https://a:b@測試.test/?q#f"), { fragment: false, unicode: true, auth: false }));
  log(
    "resolve",
    [
      ["/one/two", "three"],
      ["a/b", "../c"],
      ["http://h/a", "/b"],
      ["/a", "http://h"],
      ["/a", "//h/b"],
    ].map((pair) => url.resolve(...pair)),
  );
};
