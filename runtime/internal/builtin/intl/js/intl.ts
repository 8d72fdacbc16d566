// biome-ignore-all lint/suspicious/noShadowRestrictedNames: this file defines them
import { callable, getCanonicalLocales } from "./common.ts";

export const Intl = Object.defineProperty({ getCanonicalLocales }, Symbol.toStringTag, { value: "Intl" });

const files = {
  Collator: "collator",
  DateTimeFormat: "date",
  NumberFormat: "number",
  Segmenter: "segmenter",
  ListFormat: "phrases",
  Locale: "phrases",
  PluralRules: "phrases",
  RelativeTimeFormat: "phrases",
};

for (const [name, file] of Object.entries(files)) {
  const settle = (value: unknown): unknown => {
    Object.defineProperty(Intl, name, { value, writable: true });
    return value;
  };
  const get = (): unknown => {
    const Class = require(`./${file}.ts`)[name];
    return settle(["Collator", "DateTimeFormat", "NumberFormat"].includes(name) ? callable(Class) : Class);
  };
  Object.defineProperty(Intl, name, { get, set: settle, configurable: true });
}
