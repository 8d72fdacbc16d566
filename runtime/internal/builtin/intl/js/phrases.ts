import { pluralForm } from "native:intl";
import { choice, type Locales, literal, localeOf, type Part, Service, textOf } from "./common.ts";
import { type DigitOptions, decimalOf, digitOptions, round, spell } from "./digits.ts";

/** The locale of a service that has only English words. */
const english = (locales: Locales): string => (/^en\b/.test(localeOf(locales)) ? localeOf(locales) : "en-US");

export class PluralRules extends Service<{ locale: string; type: string } & DigitOptions> {
  constructor(locales?: Locales, options: object = {}) {
    super({
      locale: localeOf(locales),
      type: choice(options, "type", "cardinal", "ordinal"),
      ...digitOptions(options, 0, 3),
    });
  }

  select(value: number): string {
    if (!Number.isFinite(Number(value))) return "other";
    const options = this.resolvedOptions();
    const [whole, fraction] = spell(round(decimalOf(Number(value)), options), options);
    return pluralForm(options.locale, options.type === "ordinal", whole + fraction, whole.length);
  }
}

export class ListFormat extends Service<{ locale: string; type: string; style: string }> {
  constructor(locales?: Locales, options?: object) {
    const type = choice(options, "type", "conjunction", "disjunction", "unit");
    super({ locale: english(locales), type, style: choice(options, "style", "long", "short", "narrow") });
  }

  formatToParts(list: Iterable<string> = []): Part[] {
    const items = [...list];
    if (items.some((item) => typeof item !== "string"))
      throw new TypeError("Iterable yielded a value which is not a string");
    const { locale, type, style } = this.resolvedOptions();
    const word = type === "disjunction" ? "or" : type === "conjunction" && { long: "and", short: "&" }[style];
    const between = type === "unit" && style === "narrow" ? " " : ", ";
    const last = word ? `${items.length > 2 && /^en(-US)?$/.test(locale) ? "," : ""} ${word} ` : between;
    return items
      .flatMap((value, i) => [literal(i === items.length - 1 ? last : between), { type: "element", value }])
      .slice(1);
  }

  format(list?: Iterable<string>): string {
    return textOf(this.formatToParts(list));
  }
}

const timeUnits: Record<string, [short: string, narrow: string, shortPlural?: string]> = {
  ...{ second: ["sec.", "s"], minute: ["min.", "m"], hour: ["hr.", "h"], day: ["day", "d", "days"] },
  ...{ week: ["wk.", "w"], month: ["mo.", "mo"], quarter: ["qtr.", "q", "qtrs."], year: ["yr.", "y"] },
};

/** The words for one unit ago, this one and the next. */
function idioms(unit: string, name: string): (string | undefined)[] {
  if (unit === "day") return ["yesterday", "today", "tomorrow"];
  if (unit === "second") return [undefined, "now"];
  return unit === "minute" || unit === "hour"
    ? [undefined, `this ${unit}`]
    : [`last ${name}`, `this ${name}`, `next ${name}`];
}

export class RelativeTimeFormat extends Service<{
  locale: string;
  style: string;
  numeric: string;
  numberingSystem: string;
}> {
  constructor(locales?: Locales, options?: object) {
    const style = choice(options, "style", "long", "short", "narrow");
    super({
      locale: english(locales),
      style,
      numeric: choice(options, "numeric", "always", "auto"),
      numberingSystem: "latn",
    });
  }

  formatToParts(amount: number, units: string): Part[] {
    const [value, unit] = [Number(amount), `${units}`.replace(/s$/, "")];
    if (!Number.isFinite(value)) throw new RangeError("Invalid argument: the value must be finite");
    if (!Object.hasOwn(timeUnits, unit)) throw new RangeError(`Invalid unit argument for format() '${units}'`);
    const { style, numeric } = this.resolvedOptions();
    const [short, narrow, shortPlural = short] = timeUnits[unit];
    const idiom = numeric === "auto" && idioms(unit, style === "long" ? unit : short)[value + 1];
    if (idiom) return [literal(idiom)];
    const digits = new Intl.NumberFormat("en").formatToParts(Math.abs(value)).map((part) => ({ ...part, unit }));
    const one = textOf(digits) === "1";
    const name =
      style === "narrow" ? narrow : ` ${style === "short" ? (one ? short : shortPlural) : one ? unit : `${unit}s`}`;
    return value < 0 || Object.is(value, -0)
      ? [...digits, literal(`${name} ago`)]
      : [literal("in "), ...digits, literal(name)];
  }

  format(value: number, unit: string): string {
    return textOf(this.formatToParts(value, unit));
  }
}

export class Locale {
  readonly #tag: string;
  readonly baseName: string;
  readonly language: string;
  readonly script: string | undefined;
  readonly region: string | undefined;

  constructor(tag: Locales) {
    this.#tag = localeOf(`${tag}`);
    this.baseName = this.#tag.replace(/-\w-.*/, "");
    [, this.language, this.script, this.region] = /^(\w+)(?:-([A-Z][a-z]{3}))?(?:-([A-Z]{2}|\d{3}))?/.exec(
      this.#tag,
    ) as string[];
  }

  toString(): string {
    return this.#tag;
  }
}
