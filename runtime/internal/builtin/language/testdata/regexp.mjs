export default async ({ log, attempt }) => {
  log("long input", /^"(?:[^"\\]|\\.)*"(?=$)/.test(JSON.stringify("x".repeat(300000))));
  for (const [pattern, text] of [
    [/(?<word>b+)(x)?(?:c|d)([(])\1/d, "abbc(bb"],
    [/(?<=(a+))(b)+/d, "xaabb"],
    [/(😀)(.)/du, "a😀😀"],
    [/(a|ab)(c|bcd)/di, "ABCD"],
  ]) {
    const { indices } = pattern.exec(text);
    log(`${pattern}`, [...indices], { ...indices.groups }, pattern.hasIndices);
  }
  log(
    "matchAll",
    [..."a1b22".matchAll(/(\d+)/dg)].map((match) => match.indices[1]),
    "a1b2".replace(/\d/dg, "-"),
    "a1b".split(/\d/d),
    "a1".match(/\d/d).indices[0],
  );
  const text = "aeZé5_-&[ 😀👍🏽🇩🇪#️⃣👨‍👩‍👧©️©abc";
  for (const pattern of [
    /[\p{L}--[a-z]]/gv,
    /[\p{L}&&\p{ASCII}]+/gv,
    /[^[a-z][0-9]\p{Emoji}\P{ASCII}]/gv,
    /[\q{abc|a}\-\&\[]/gv,
    /\p{RGI_Emoji}/gv,
    /[\w--\d--_]{2}/gv,
    /[\p{RGI_Emoji}5]/gv,
    /z/giv,
  ])
    log(`${pattern}`, text.match(pattern), pattern.unicodeSets);
  log(
    "copy",
    new RegExp(/[\w--a]/v, "gv").flags,
    new RegExp(/[\w--a]/v).test("a"),
    /a/v instanceof RegExp,
    /a/.constructor === RegExp,
  );
  for (const [source, flags] of [
    ["[[a]", "v"],
    ["a", "uv"],
  ])
    await attempt(`${source} ${flags}`, () => new RegExp(source, flags));
};
