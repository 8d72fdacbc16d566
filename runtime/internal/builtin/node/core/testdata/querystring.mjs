import querystring from "node:querystring";
import { seeded } from "./random.js";

export default async ({ log, attempt }) => {
  const { text } = seeded(9);
  for (let i = 0; i < 40; i++) {
    const query = text(10, ["a", "b", "=", "&", "+", "%20", "%C3%A9", "%ff", "%z", "__proto__"]);
    log(query, querystring.parse(query), querystring.stringify(querystring.parse(query)));
  }
  log(
    "separators",
    querystring.parse("a:1;b:2;c:3", ";", ":", { maxKeys: 2 }),
    querystring.stringify({ a: [1, 2] }, ";", ":"),
  );
  log(
    "values",
    querystring.stringify({ n: Number.NaN, o: {}, u: undefined, t: true, big: 2n, none: [], "k y": "!'é/" }),
  );
  await attempt("lone surrogate", () => querystring.escape("\ud800"));
};
