export default async ({ log, attempt }) => {
  const values = [
    0,
    -0,
    1,
    0.00049,
    0.5,
    1.005,
    -12.5,
    999.9996,
    1234,
    15432.1,
    999999,
    1234567.891,
    1e21,
    12345678901234567890123n,
    NaN,
    -Infinity,
  ];
  for (const options of [
    {},
    { maximumFractionDigits: 0 },
    { minimumFractionDigits: 2, maximumFractionDigits: 2 },
    { maximumSignificantDigits: 3 },
    { minimumSignificantDigits: 3 },
    { minimumIntegerDigits: 2, useGrouping: false },
    { style: "percent", maximumFractionDigits: 1 },
    { style: "currency", currency: "usd" },
    { style: "currency", currency: "USD", maximumFractionDigits: 4, signDisplay: "exceptZero" },
    { style: "currency", currency: "JPY" },
    { notation: "compact" },
    { notation: "compact", maximumFractionDigits: 1, compactDisplay: "long" },
    { notation: "scientific" },
    { notation: "engineering" },
    { roundingMode: "floor", maximumFractionDigits: 1 },
    { roundingMode: "halfEven", maximumFractionDigits: 0 },
  ])
    log(JSON.stringify(options), values.map((value) => value.toLocaleString("en-US", options)).join(" | "));
  for (const locale of ["de-DE", "en-IN", "es", "pt-BR", "ja-JP", "ru"]) {
    log(
      locale,
      [{}, { style: "percent" }, { style: "currency", currency: "EUR" }].map((options) =>
        Intl.NumberFormat(locale, options).format(-1234567.5),
      ),
      (1234).toLocaleString(locale),
    );
  }
  for (const unitDisplay of ["short", "narrow", "long"]) {
    log(
      unitDisplay,
      ["byte", "megabyte", "second", "day", "year"].flatMap((unit) =>
        [1, 2.5].map(new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay }).format),
      ),
    );
  }
  log("parts", new Intl.NumberFormat("en", { style: "currency", currency: "CHF" }).formatToParts(-1234.5));
  await attempt("bad locale", () => (1).toLocaleString("en_US"));
  await attempt("bad digits", () => (1).toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 1 }));
  await attempt("no currency", () => (1).toLocaleString("en", { style: "currency" }));

  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  log(
    "seeded",
    Array.from({ length: 100 }, () => {
      const value = Number(((random() - 0.5) * 10 ** Math.floor(random() * 10 - 3)).toPrecision(4));
      return value.toLocaleString("en", {
        [random() < 0.5 ? "maximumFractionDigits" : "maximumSignificantDigits"]: 1 + Math.floor(random() * 3),
        notation: random() < 0.3 ? "compact" : "standard",
      });
    }).join(" "),
  );
};
