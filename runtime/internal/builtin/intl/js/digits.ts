// Decimal rounding, done on the shortest digits of a number as ICU does it, so that 1.005 rounds up.
import { choice } from "./common.ts";

/** The magnitude 0.DIGITS × 10^point. */
export type Decimal = { digits: string; point: number; negative: boolean };

export function decimalOf(value: number | bigint): Decimal {
  const negative = value < 0 || Object.is(value, -0);
  const [mantissa, exponent] = (typeof value === "bigint" ? `${value}` : value.toExponential())
    .replace(/^-|\./g, "")
    .split("e");
  const point = exponent === undefined ? mantissa.length : Number(exponent) + 1;
  return { digits: mantissa.replace(/0+$/, ""), point, negative };
}

export type DigitOptions = {
  minimumIntegerDigits: number;
  minimumFractionDigits?: number;
  maximumFractionDigits?: number;
  minimumSignificantDigits?: number;
  maximumSignificantDigits?: number;
  roundingMode: string;
};

function bounded(options: object, name: string, low: number, high: number): number | undefined {
  const value = (options as Record<string, unknown>)[name];
  if (value === undefined) return undefined;
  if (!(Number(value) >= low && Number(value) <= high)) throw new RangeError(`${name} value is out of range.`);
  return Math.floor(Number(value));
}

/** fewest and most are the default numbers of fraction digits. */
export function digitOptions(options: object, fewest: number, most: number): DigitOptions {
  const common = {
    minimumIntegerDigits: bounded(options, "minimumIntegerDigits", 1, 21) ?? 1,
    roundingMode: choice(
      options,
      "roundingMode",
      "halfExpand",
      "ceil",
      "floor",
      "expand",
      "trunc",
      "halfCeil",
      "halfFloor",
      "halfTrunc",
      "halfEven",
    ),
  };
  const low = bounded(options, "minimumSignificantDigits", 1, 21);
  const high = bounded(options, "maximumSignificantDigits", low ?? 1, 21);
  if (low || high) return { ...common, minimumSignificantDigits: low ?? 1, maximumSignificantDigits: high ?? 21 };
  const minimum = bounded(options, "minimumFractionDigits", 0, 100);
  const maximum = bounded(options, "maximumFractionDigits", minimum ?? 0, 100) ?? Math.max(most, minimum ?? 0);
  return { ...common, minimumFractionDigits: minimum ?? Math.min(fewest, maximum), maximumFractionDigits: maximum };
}

export function round(number: Decimal, options: DigitOptions): Decimal {
  const { digits, point, negative } = number;
  const keep = options.maximumSignificantDigits ?? point + (options.maximumFractionDigits ?? 0);
  if (keep >= digits.length || digits === "") return number;
  const [kept, rest] = keep < 0 ? ["", `0${digits}`] : [digits.slice(0, keep), digits.slice(keep)];
  const direction = options.roundingMode.replace("half", "").toLowerCase();
  const away = { expand: true, trunc: false, ceil: !negative, floor: negative, even: /[13579]$/.test(kept) }[direction];
  const up = options.roundingMode.startsWith("half") && rest !== "5" ? rest > "5" : away;
  const rounded = up ? `${BigInt(kept) + 1n}` : kept;
  return { digits: rounded.replace(/0+$/, ""), point: rounded === "" ? 1 : point - keep + rounded.length, negative };
}

/** Gives the digits before and after the point, padded as the options ask. */
export function spell({ digits, point }: Decimal, options: DigitOptions): [whole: string, fraction: string] {
  const padded = digits.padEnd(options.minimumSignificantDigits ?? 0, "0");
  const whole = point > 0 ? padded.slice(0, point).padEnd(digits ? point : 0, "0") : "";
  const fraction = point > 0 ? padded.slice(point) : "0".repeat(-point) + padded;
  return [whole.padStart(options.minimumIntegerDigits, "0"), fraction.padEnd(options.minimumFractionDigits ?? 0, "0")];
}
