// biome-ignore-all lint/suspicious/noShadowRestrictedNames: this file defines them
import { choice, type Locales, literal, localeOf, type Part, recent, Service, textOf } from "./common.ts";
import { TimeZone } from "./zone.ts";

type Options = Record<string, string | number | boolean | undefined>;
/** How a locale writes a date in numbers, and what comes between that and the time. */
type Layout = {
  order: string;
  separator: string;
  padded?: boolean;
  periods?: [string, string];
  beforeTime: string;
  shortHour?: boolean;
};

const dayFirst: Layout = { order: "dmy", separator: "/", padded: true, beforeTime: ", " };
const yearFirst: Layout = { order: "ymd", separator: "/", beforeTime: " " };
const layouts: Record<string, Layout> = {
  en: { order: "mdy", separator: "/", periods: ["AM", "PM"], beforeTime: ", " },
  "en-GB": dayFirst,
  "en-IE": dayFirst,
  "en-AU": { ...dayFirst, periods: ["am", "pm"] },
  "en-IN": { ...dayFirst, padded: false, periods: ["am", "pm"] },
  "en-CA": { order: "ymd", separator: "-", padded: true, periods: ["a.m.", "p.m."], beforeTime: ", " },
  de: { ...dayFirst, separator: ".", padded: false },
  es: { ...dayFirst, padded: false, shortHour: true },
  fr: { ...dayFirst, beforeTime: " " },
  it: dayFirst,
  ja: { ...yearFirst, shortHour: true },
  pt: dayFirst,
  ru: { ...dayFirst, separator: "." },
  sv: { ...yearFirst, separator: "-", padded: true },
  zh: yearFirst,
};

const months = "January February March April May June July August September October November December".split(" ");
const weekdays = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const eras: Record<string, string[]> = {
  long: ["Before Christ", "Anno Domini"],
  short: ["BC", "AD"],
  narrow: ["B", "A"],
};
const words = ["long", "short", "narrow"];
const numbers = ["numeric", "2-digit"];
const styles = ["full", "long", "medium", "short"];
const components: Record<string, string[]> = {
  ...{
    weekday: words,
    era: words,
    year: numbers,
    month: [...numbers, ...words],
    day: numbers,
    hour: numbers,
    minute: numbers,
    second: numbers,
  },
  timeZoneName: ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"],
};
const dateDefaults = { year: "numeric", month: "numeric", day: "numeric" };
const timeDefaults = { hour: "numeric", minute: "numeric", second: "numeric" };
const hasDate = (fields: Options): boolean => !!(fields.weekday || fields.year || fields.month || fields.day);
const hasTime = (fields: Options): boolean =>
  !!(fields.hour || fields.minute || fields.second || fields.fractionalSecondDigits);

function styled(dateStyle: string | undefined, timeStyle: string | undefined, layout: Layout): Options {
  const long = { ...dateDefaults, month: "long" };
  const short = { ...dateDefaults, year: layout.order === "mdy" ? "2-digit" : "numeric" };
  return {
    ...(dateStyle &&
      { full: { ...long, weekday: "long" }, long, medium: { ...long, month: "short" }, short }[dateStyle]),
    ...(timeStyle && {
      ...timeDefaults,
      ...{ full: { timeZoneName: "long" }, long: { timeZoneName: "short" }, short: { second: undefined } }[timeStyle],
    }),
  };
}

/** Keeps the parts that are there, each but the first after its separator. */
const joined = (...items: [separator: string, parts: Part[]][]): Part[] =>
  items
    .filter(([, parts]) => parts.length > 0)
    .flatMap(([separator, parts], i) => (i > 0 ? [literal(separator), ...parts] : parts));

export class DateTimeFormat extends Service<Options> {
  readonly #fields: Options;
  readonly #layout: Layout;
  readonly #zone: TimeZone;
  readonly #cycle: string;

  constructor(locales?: Locales, options: Options = {}) {
    const asked = localeOf(locales);
    const known = layouts[asked.split("-", 2).join("-")] ?? layouts[asked.split("-")[0]];
    const layout = known ?? layouts.en;
    const [dateStyle, timeStyle] = ["dateStyle", "timeStyle"].map((name) =>
      choice(options, name, undefined, ...styles),
    );
    const fields: Options = Object.fromEntries(
      Object.entries(components).map(([name, values]) => [name, choice(options, name, undefined, ...values)]),
    );
    fields.fractionalSecondDigits = options.fractionalSecondDigits;
    if ((dateStyle || timeStyle) && Object.values(fields).some(Boolean))
      throw new TypeError("Can't set a component with dateStyle or timeStyle");
    if (!dateStyle && !timeStyle && !hasDate(fields) && !hasTime(fields)) Object.assign(fields, dateDefaults);
    const twelve = options.hour12 ?? !!layout.periods;
    const cycle =
      (options.hour12 === undefined && choice(options, "hourCycle", undefined, "h11", "h12", "h23", "h24")) ||
      (twelve ? "h12" : "h23");
    const zone = new TimeZone(options.timeZone as string | undefined);
    const clock = (fields.hour || timeStyle) && { hourCycle: cycle, hour12: cycle < "h23" };
    super({
      locale: known ? asked : "en-US",
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: zone.name,
      ...clock,
      ...fields,
      dateStyle,
      timeStyle,
    });
    this.#fields = { ...fields, ...styled(dateStyle, timeStyle, layout) };
    this.#layout = layout;
    this.#zone = zone;
    this.#cycle = cycle;
  }

  readonly format = (date?: Date | number): string => textOf(this.formatToParts(date));

  formatToParts(date: Date | number = Date.now()): Part[] {
    const time = new Date(Number(date)).getTime();
    if (Number.isNaN(time)) throw new RangeError("Invalid time value");
    const clock = this.#zone.clockAt(time);
    const { timeZoneName, month, year, day } = this.#fields;
    const zone = timeZoneName ? [{ type: "timeZoneName", value: this.#zone.nameAt(time, `${timeZoneName}`) }] : [];
    const beforeTime = month === "long" ? " at " : year || month || day ? this.#layout.beforeTime : " ";
    const era = this.#fields.era
      ? [{ type: "era", value: eras[`${this.#fields.era}`][clock.getUTCFullYear() > 0 ? 1 : 0] }]
      : [];
    return joined(["", this.#date(clock)], [" ", era], [beforeTime, joined(["", this.#time(clock)], [" ", zone])]);
  }

  #part(type: string, value: number, padded = false, names: string[] = []): Part[] {
    const style = this.#fields[type];
    if (!style) return [];
    const length = { long: undefined, short: 3, narrow: 1 }[`${style}`];
    if (words.includes(`${style}`)) return [{ type, value: names[value - 1].slice(0, length) }];
    return [{ type, value: padded || style === "2-digit" ? `${value % 100}`.padStart(2, "0") : `${value}` }];
  }

  #date(clock: Date): Part[] {
    const { order, separator, padded } = this.#layout;
    const inWords = words.includes(`${this.#fields.month}`);
    const weekday = this.#part("weekday", clock.getUTCDay() + 1, false, weekdays);
    const year = clock.getUTCFullYear();
    const y = this.#part("year", year > 0 ? year : 1 - year);
    const m = this.#part("month", clock.getUTCMonth() + 1, padded, months);
    const d = this.#part("day", clock.getUTCDate(), padded && !inWords && m.length > 0);
    if (!inWords)
      return joined(
        ["", weekday],
        [", ", joined(...[...order].map((field): [string, Part[]] => [separator, { y, m, d }[field] as Part[]]))],
      );
    if (order === "dmy") return joined(["", weekday], [y.length > 0 ? ", " : " ", joined(["", d], [" ", m], [" ", y])]);
    return joined(["", weekday], [", ", m], [" ", d], [d.length > 0 ? ", " : " ", y]);
  }

  #time(clock: Date): Part[] {
    const { hour, minute, second, fractionalSecondDigits } = this.#fields;
    const { periods = ["AM", "PM"], shortHour } = this.#layout;
    const [hours, twelve] = [clock.getUTCHours(), this.#cycle < "h23"];
    const shown = { h11: hours % 12, h12: hours % 12 || 12, h23: hours, h24: hours || 24 }[this.#cycle] as number;
    const fraction = `${clock.getUTCMilliseconds()}`.padStart(3, "0").slice(0, Number(fractionalSecondDigits ?? 0));
    return joined(
      ["", this.#part("hour", shown, !twelve && !shortHour && (minute !== "2-digit" || !!this.#layout.periods))],
      [":", this.#part("minute", clock.getUTCMinutes(), !!(hour || second))],
      [":", this.#part("second", clock.getUTCSeconds(), !!minute)],
      [".", fraction ? [{ type: "fractionalSecond", value: fraction }] : []],
      [" ", hour && twelve ? [{ type: "dayPeriod", value: periods[hours < 12 ? 0 : 1] }] : []],
    );
  }
}

/** Makes a method of Date, which adds defaults to options that have none of the fields it is about. */
function method(
  defaults: Options,
  isEnough: (options: Options) => boolean,
): (this: Date, locales?: Locales, options?: Options) => string {
  const formatter = recent((locales, options: Options = {}) => {
    const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
    return new DateTimeFormat(
      locales,
      given.dateStyle || given.timeStyle || isEnough(given) ? given : { ...given, ...defaults },
    );
  });
  return function (locales, options) {
    return Number.isNaN(this.getTime()) ? "Invalid Date" : formatter(locales, options).format(this);
  };
}

export const toLocaleString = method(
  { ...dateDefaults, ...timeDefaults },
  (options) => hasDate(options) || hasTime(options),
);
export const toLocaleDateString = method(dateDefaults, hasDate);
export const toLocaleTimeString = method(timeDefaults, hasTime);
