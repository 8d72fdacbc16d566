export default async ({ log, attempt }) => {
  const dates = [new Date(Date.UTC(2024, 0, 5, 0, 4, 9, 78)), new Date(Date.UTC(2025, 6, 23, 15, 30, 0))];
  const full = {
    year: "numeric",
    month: "2-digit",
    day: "2-digit",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
  };
  const show = (locale, options) => dates.map((date) => date.toLocaleString(locale, { timeZone: "UTC", ...options }));
  for (const options of [
    {},
    { hour12: false },
    full,
    { hour: "2-digit", minute: "2-digit" },
    { hour: "numeric" },
    { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 },
    { month: "long" },
    { month: "short", day: "numeric" },
    { month: "long", year: "numeric" },
    { weekday: "long" },
    { weekday: "short", hour: "numeric", minute: "numeric" },
    { weekday: "long", year: "numeric", month: "long", day: "numeric", hour: "numeric", minute: "2-digit" },
    { month: "short", day: "2-digit", hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
    ...["full", "long", "medium", "short"].map((style) => ({ dateStyle: style, timeStyle: style })),
  ])
    log(JSON.stringify(options), show("en-US", options), show("en-GB", options));
  for (const locale of ["en-CA", "en-AU", "en-IN", "de-DE", "es", "fr", "it", "ja-JP", "pt-BR", "ru", "sv-SE", "zh-CN"])
    log(locale, show(locale), show(locale, full));
  for (const timeZone of ["America/New_York", "america/los_angeles", "Asia/Kathmandu", "+02:00", "utc"]) {
    log(
      timeZone,
      ["short", "longOffset"].map((timeZoneName) => show("en", { timeZone, timeZoneName })),
    );
  }
  for (const era of ["short", "long"])
    log(
      era,
      [dates[0], new Date("-000043-03-15")].map((date) =>
        date.toLocaleString("en-US", { era, hour12: false, timeZone: "UTC" }),
      ),
    );
  const [date] = dates;
  log(
    "halves",
    date.toLocaleDateString("en", { timeZone: "UTC" }),
    date.toLocaleTimeString("en", { timeZone: "UTC" }),
    new Date(NaN).toLocaleString(),
  );
  log("parts", Intl.DateTimeFormat("en", { ...full, hour12: false, timeZone: "Europe/Berlin" }).formatToParts(date));
  log("resolved", new Intl.DateTimeFormat("en-US", { timeZone: "Europe/Berlin" }).resolvedOptions());
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  log("local", Number(date.toLocaleString("en", { timeZone, hour: "numeric", hourCycle: "h23" })) === date.getHours());
  await attempt("bad zone", () => new Intl.DateTimeFormat("en", { timeZone: "Mars/Olympus" }));
  await attempt("bad option", () => new Intl.DateTimeFormat("en", { month: "huge" }));
  await attempt("bad time", () => new Intl.DateTimeFormat("en").format(NaN));
};
