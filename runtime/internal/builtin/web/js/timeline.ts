// The marks and measures of performance, and their observers.
import { now } from "native:web/host";
import { immediate } from "native:loop";
import { tag, wrongType } from "./idl.ts";

export class PerformanceEntry {
  constructor(
    readonly name: string,
    readonly entryType: string,
    readonly startTime: number,
    readonly duration: number,
    readonly detail: unknown,
  ) {}

  toJSON(): object {
    return { ...this };
  }
}

type MarkOptions = { startTime?: number; detail?: unknown };
type MeasureOptions = { start?: string | number; end?: string | number; duration?: number; detail?: unknown };

export class PerformanceMark extends PerformanceEntry {
  constructor(name: string, options?: MarkOptions) {
    super(`${name}`, "mark", options?.startTime ?? now(), 0, structuredClone(options?.detail ?? null));
  }
}

export class PerformanceMeasure extends PerformanceEntry {}

export class PerformanceObserverEntryList {
  constructor(public list: PerformanceEntry[]) {}

  getEntries(): PerformanceEntry[] {
    return this.list.toSorted((a, b) => a.startTime - b.startTime);
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return this.getEntries().filter((entry) => entry.entryType === type);
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    return (type ? this.getEntriesByType(type) : this.getEntries()).filter((entry) => entry.name === name);
  }
}

export const entries = new PerformanceObserverEntryList([]);
const observers = new Set<(entry: PerformanceEntry) => void>();

export class PerformanceObserver {
  static readonly supportedEntryTypes = ["mark", "measure", "resource"];

  readonly #callback: (list: PerformanceObserverEntryList, observer: PerformanceObserver) => void;
  readonly #records: PerformanceEntry[] = [];
  #types: string[] = [];

  constructor(callback: (list: PerformanceObserverEntryList, observer: PerformanceObserver) => void) {
    if (typeof callback !== "function") throw wrongType("callback", "of type function");
    this.#callback = callback;
  }

  readonly #hear = (entry: PerformanceEntry): void => {
    if (!this.#types.includes(entry.entryType) || this.#records.push(entry) > 1) return;
    immediate(
      () => this.#records.length > 0 && this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this),
    );
  };

  observe({ entryTypes, type = "", buffered }: { entryTypes?: string[]; type?: string; buffered?: boolean }): void {
    this.#types = entryTypes ?? [...this.#types, type];
    observers.add(this.#hear);
    if (buffered) entries.getEntriesByType(type).forEach(this.#hear);
  }

  takeRecords(): PerformanceEntry[] {
    return this.#records.splice(0);
  }

  disconnect(): void {
    observers.delete(this.#hear);
    this.takeRecords();
  }
}

function record(entry: PerformanceEntry): PerformanceEntry {
  entries.list.push(entry);
  for (const hear of observers) hear(entry);
  return entry;
}

function timeOf(mark: string | number): number {
  if (typeof mark === "number") return mark;
  const found = entries.list.findLast((entry) => entry.entryType === "mark" && entry.name === mark);
  if (!found) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return found.startTime;
}

export const mark = (name: string, options?: MarkOptions): PerformanceEntry =>
  record(new PerformanceMark(name, options));

export function measure(name: string, from?: string | MeasureOptions, endMark?: string): PerformanceEntry {
  const {
    start,
    end = endMark,
    duration,
    detail = null,
  } = typeof from === "object" ? from : ({ start: from } as MeasureOptions);
  const endTime =
    end !== undefined ? timeOf(end) : start !== undefined && duration !== undefined ? timeOf(start) + duration : now();
  const startTime = start !== undefined ? timeOf(start) : endTime - (duration ?? endTime);
  return record(new PerformanceMeasure(name, "measure", startTime, endTime - startTime, structuredClone(detail)));
}

const maxResources = 250;

/** The undici package reports each of its requests so. */
export function markResource(
  { startTime, endTime }: { startTime: number; endTime: number },
  url: string,
): PerformanceEntry {
  const entry = new PerformanceEntry(url, "resource", startTime, endTime - startTime, null);
  return entries.list.length < maxResources ? record(entry) : entry;
}

export function clear(type: string, name?: string): void {
  entries.list = entries.list.filter(
    (entry) => entry.entryType !== type || (name !== undefined && entry.name !== name),
  );
}

tag(PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceObserver, PerformanceObserverEntryList);
