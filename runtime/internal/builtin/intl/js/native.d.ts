declare module "native:intl" {
  /** The standard spelling of a locale, or "" if it is malformed. */
  export function canonical(locale: string): string;
  export function collator(locale: string, sensitivity: string, numeric: boolean): (a: unknown, b: unknown) => number;
  /** The first `whole` digits come before the point. */
  export function pluralForm(locale: string, ordinal: boolean, digits: string, whole: number): string;
  /** The end of a segment that is like a word is negative. */
  export function segmentEnds(text: string, granularity: string): number[];
  /** How the locale writes 1234567.5. */
  export function sampleNumber(locale: string): string;
  export function currency(locale: string, code: string, narrow: boolean): [symbol: string, digits: number];
  export type Zone = (time: number) => [abbreviation: string, offsetSeconds: number];
  /** Gives null for an unknown name, and the local zone for "". */
  export function zone(name: string): Zone | null;
  /** The name of the local zone, or "". */
  export function localZone(): string;
}
