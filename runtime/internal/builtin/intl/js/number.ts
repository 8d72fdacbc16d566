// biome-ignore-all lint/suspicious/noShadowRestrictedNames: this file defines them
import { currency, sampleNumber } from "native:intl";
import { choice, type Locales, literal, localeOf, type Part, recent, Service, textOf } from "./common.ts";
import { type Decimal, type DigitOptions, decimalOf, digitOptions, round, spell } from "./digits.ts";

type Options = Partial<DigitOptions> & { currency?: string; unit?: string; useGrouping?: boolean | string };
type Resolved = ReturnType<typeof resolve>;

const compactNames = { short: ["", "K", "M", "B", "T"], long: ["", "thousand", "million", "billion", "trillion"] };

/** The short and narrow names of each unit. After a | comes the plural. */
const units: Record<string, [short: string, narrow: string]> = {
  byte: ["byte", "B"],
  kilobyte: ["kB", "kB"],
  megabyte: ["MB", "MB"],
  gigabyte: ["GB", "GB"],
  terabyte: ["TB", "TB"],
  petabyte: ["PB", "PB"],
  millisecond: ["ms", "ms"],
  second: ["sec", "s"],
  minute: ["min", "m"],
  hour: ["hr", "h"],
  day: ["day|days", "d"],
  week: ["wk|wks", "w"],
  month: ["mth|mths", "m"],
  year: ["yr|yrs", "y"],
  meter: ["m", "m"],
  kilometer: ["km", "km"],
  mile: ["mi", "mi"],
  gram: ["g", "g"],
  kilogram: ["kg", "kg"],
  liter: ["L", "L"],
};

function resolve(locales: Locales, options: Options) {
  const locale = localeOf(locales);
  const style = choice(options, "style", "decimal", "percent", "currency", "unit");
  const notation = choice(options, "notation", "standard", "compact", "scientific", "engineering");
  if (style === "currency" && !options.currency) throw new TypeError("Currency code is required with currency style.");
  if (style === "unit" && !options.unit) throw new TypeError("Unit is required with unit style.");
  if (options.currency && !/^[a-z]{3}$/i.test(options.currency))
    throw new RangeError(`Invalid currency code : ${options.currency}`);
  const code = style === "currency" ? options.currency?.toUpperCase() : undefined;
  const cents = code ? currency(locale, code, false)[1] : 0;
  return {
    locale,
    numberingSystem: "latn",
    style,
    currency: code,
    currencyDisplay: code && choice(options, "currencyDisplay", "symbol", "narrowSymbol", "code", "name"),
    unit: style === "unit" ? options.unit : undefined,
    unitDisplay: style === "unit" ? choice(options, "unitDisplay", "short", "narrow", "long") : undefined,
    ...(notation === "compact"
      ? digitOptions(options, 0, 0)
      : digitOptions(options, cents, code || style === "percent" ? cents : 3)),
    useGrouping:
      options.useGrouping === true ? "always" : (options.useGrouping ?? (notation === "compact" ? "min2" : "auto")),
    notation,
    compactDisplay: notation === "compact" ? choice(options, "compactDisplay", "short", "long") : undefined,
    signDisplay: choice(options, "signDisplay", "auto", "always", "exceptZero", "negative", "never"),
  };
}

export class NumberFormat extends Service<Resolved> {
  readonly #options: Resolved;
  /** A compact number keeps two digits, unless told how many. */
  readonly #keepsTwo: boolean;
  readonly #group: string;
  readonly #point: string;
  readonly #groups: RegExp;

  constructor(locales?: Locales, options: Options = {}) {
    const resolved = resolve(locales, options);
    super(resolved);
    this.#options = resolved;
    this.#keepsTwo =
      resolved.notation === "compact" &&
      !Object.entries(options).some(([name, value]) => /(Fraction|cant)Digits/.test(name) && value !== undefined);
    const sample = /(\d+)(\D)567(\D)5/.exec(sampleNumber(resolved.locale)) ?? ["", "234", ",", "."];
    [, , this.#group, this.#point] = sample;
    this.#groups = new RegExp(`(?=(?:\\d{${sample[1].length}})*\\d{3}$)`);
  }

  readonly format = (value: unknown): string => textOf(this.formatToParts(value));

  formatToParts(input: unknown): Part[] {
    const value = typeof input === "bigint" ? input : Number(input);
    const finite = typeof value === "bigint" || Number.isFinite(value);
    const body = finite
      ? this.#digits(decimalOf(value))
      : [Number.isNaN(value) ? { type: "nan", value: "NaN" } : { type: "infinity", value: "∞" }];
    const zero = !body.some(
      ({ type, value }) => type === "infinity" || (/integer|fraction/.test(type) && /[1-9]/.test(value)),
    );
    const negative = value < 0 || Object.is(value, -0);
    const shown = { auto: negative, always: true, exceptZero: !zero, negative: negative && !zero, never: false }[
      this.#options.signDisplay
    ];
    const sign = negative ? { type: "minusSign", value: "-" } : { type: "plusSign", value: "+" };
    return [...(shown ? [sign] : []), ...this.#withUnit(body)];
  }

  #round(number: Decimal, exponent: number): Decimal {
    const scaled = { ...number, point: number.point - exponent };
    return round(
      scaled,
      this.#keepsTwo && scaled.point < 2 ? { ...this.#options, maximumSignificantDigits: 2 } : this.#options,
    );
  }

  #exponentOf({ point, digits }: Decimal): number {
    const thousands = Math.floor((point - 1) / 3) * 3;
    return digits
      ? { standard: 0, scientific: point - 1, engineering: thousands, compact: Math.min(Math.max(thousands, 0), 12) }[
          this.#options.notation
        ]
      : 0;
  }

  #digits(number: Decimal): Part[] {
    const { style, notation, useGrouping, compactDisplay, locale } = this.#options;
    if (style === "percent" && number.digits) number.point += 2;
    // Rounding may carry into the next unit, as in 999,999.
    const first = this.#round(number, this.#exponentOf(number));
    const exponent = this.#exponentOf({ ...first, point: first.point + this.#exponentOf(number) });
    const [whole, fraction] = spell(this.#round(number, exponent), this.#options);
    const needsFive = useGrouping === "min2" || (useGrouping === "auto" && /^(es$|es-ES|pl|pt-PT|it)/.test(locale));
    const groups = useGrouping && whole.length > (needsFive ? 4 : 3) ? whole.split(this.#groups) : [whole];
    const parts = groups
      .flatMap((value) => [
        { type: "group", value: this.#group },
        { type: "integer", value },
      ])
      .slice(1);
    if (fraction) parts.push({ type: "decimal", value: this.#point }, { type: "fraction", value: fraction });
    if (compactDisplay && exponent > 0) {
      parts.push(...(compactDisplay === "long" ? [literal(" ")] : []), {
        type: "compact",
        value: compactNames[compactDisplay][exponent / 3],
      });
    } else if (notation === "scientific" || notation === "engineering") {
      parts.push({ type: "exponentSeparator", value: "E" }, { type: "exponentInteger", value: `${exponent}` });
    }
    return parts;
  }

  #withUnit(parts: Part[]): Part[] {
    const { style, locale, currency: code, currencyDisplay, unit, unitDisplay } = this.#options;
    const space = literal("\u00a0");
    // Most locales with a decimal comma put a sign after the number, and apart from it.
    const trails = this.#point === "," && !/^(pt|nl|tr|id)/.test(locale);
    if (style === "percent" || unit === "percent")
      return [...parts, ...(trails ? [space] : []), { type: "percentSign", value: "%" }];
    if (code) {
      const sign = {
        type: "currency",
        value: /ymbol/.test(`${currencyDisplay}`)
          ? currency(locale, code, currencyDisplay === "narrowSymbol")[0]
          : code,
      };
      return trails
        ? [...parts, space, sign]
        : [sign, ...(/[A-Z]$/.test(sign.value) || this.#point === "," ? [space] : []), ...parts];
    }
    if (!unit) return parts;
    const names =
      unitDisplay === "long" ? `${unit}|${unit}s` : (units[unit]?.[unitDisplay === "short" ? 0 : 1] ?? unit);
    const [one, many = one] = names.split("|");
    return [
      ...parts,
      ...(unitDisplay === "narrow" ? [] : [literal(" ")]),
      { type: "unit", value: textOf(parts) === "1" ? one : many },
    ];
  }
}

const formatter = recent((locales, options?: Options) => new NumberFormat(locales, options));

export function toLocaleString(this: number | bigint, locales?: Locales, options?: Options): string {
  return formatter(locales, options).format(this.valueOf());
}
