export default async ({ log, attempt }) => {
  const text = "It's e\u0301👍🏽🇩🇪 3.5 km. Go!\r\nOn";
  for (const granularity of ["grapheme", "word", "sentence"]) {
    const segments = new Intl.Segmenter("en", { granularity }).segment(text);
    log(
      granularity,
      Array.from(segments, ({ segment, isWordLike }) => (isWordLike ? [segment] : segment)),
      segments.containing(8).index,
    );
  }
  const names = [
    "b",
    "a10",
    "a2",
    "A2",
    "á2",
    "a-3",
    "_z",
    "Z",
    "ä",
    "a",
    "10",
    "9",
    "a 1",
    "a.1",
    "v1.10.0",
    "v1.9.2",
    "a02b",
    "a2a",
    "a0",
    "a00x",
  ];
  for (const options of [
    undefined,
    { numeric: true },
    { sensitivity: "base" },
    { numeric: true, sensitivity: "base" },
    { sensitivity: "accent" },
    { caseFirst: "upper" },
    { ignorePunctuation: true },
  ]) {
    log(`${JSON.stringify(options)}`, names.toSorted((a, b) => a.localeCompare(b, "en", options)).join(" "));
  }
  log("Swedish", ["ä", "z", "a"].sort(new Intl.Collator("sv").compare), "é".localeCompare("e\u0301"));
  log(
    "classes",
    Intl.Collator() instanceof Intl.Collator,
    new Intl.Collator() instanceof Intl.NumberFormat,
    `${new Intl.Collator()}`,
    Intl.Collator.supportedLocalesOf("EN"),
  );
  const counts = [0, 1, 1.5, 2, 3, 11, 21, 102];
  for (const [locale, type] of [["en"], ["en", "ordinal"], ["ru"], ["ja"]])
    log(
      `${locale} ${type}`,
      counts.map((n) => new Intl.PluralRules(locale, { type }).select(n)),
    );
  for (const style of ["long", "short", "narrow"]) {
    log(
      `list ${style}`,
      ["conjunction", "disjunction", "unit"].flatMap((type) =>
        ["", "a", "ab", "abc"].map((list) => new Intl.ListFormat("en", { type, style }).format([...list])),
      ),
    );
    for (const numeric of ["always", "auto"]) {
      const format = new Intl.RelativeTimeFormat("en", { style, numeric });
      log(
        `${style} ${numeric}`,
        ["second", "minutes", "hour", "day", "week", "month", "quarter", "year"]
          .flatMap((unit) => [-1, 0, 1500].map((n) => format.format(n, unit)))
          .join(" | "),
      );
    }
  }
  await attempt("bad unit", () => new Intl.RelativeTimeFormat().format(1, "age"));
  const locale = new Intl.Locale("ZH-hant-tw");
  log(
    "locales",
    Intl.getCanonicalLocales(["EN-us", "en-US"]),
    `${locale}`,
    locale.language,
    locale.script,
    locale.region,
  );
};
