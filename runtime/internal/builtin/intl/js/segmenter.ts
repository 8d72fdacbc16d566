import { segmentEnds } from "native:intl";
import { choice, type Locales, localeOf, Service } from "./common.ts";

type Segment = { segment: string; index: number; input: string; isWordLike?: boolean };

class Segments {
  readonly #list: Segment[];

  constructor(input: string, granularity: string) {
    let index = 0;
    this.#list = segmentEnds(input, granularity).map((end) => {
      const found: Segment = { segment: input.slice(index, Math.abs(end)), index, input };
      if (granularity === "word") found.isWordLike = end < 0;
      index = Math.abs(end);
      return found;
    });
  }

  containing(at = 0): Segment | undefined {
    return this.#list.find(({ segment, index }) => index <= at && at < index + segment.length);
  }

  [Symbol.iterator](): Iterator<Segment> {
    return this.#list.values();
  }
}

export class Segmenter extends Service<{ locale: string; granularity: string }> {
  readonly #granularity: string;

  constructor(locales?: Locales, options?: object) {
    const granularity = choice(options, "granularity", "grapheme", "word", "sentence");
    super({ locale: localeOf(locales), granularity });
    this.#granularity = granularity;
  }

  segment(input: unknown): Segments {
    return new Segments(`${input}`, this.#granularity);
  }
}
