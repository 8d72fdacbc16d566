import { now, timeOrigin } from "native:web/host";
import { tag } from "./idl.ts";

type Timeline = typeof import("./timeline.ts");
const timeline = (): Timeline => require("./timeline.ts");

export class Performance {
  get timeOrigin(): number {
    return timeOrigin;
  }

  now(): number {
    return now();
  }

  mark(...args: Parameters<Timeline["mark"]>): object {
    return timeline().mark(...args);
  }

  measure(...args: Parameters<Timeline["measure"]>): object {
    return timeline().measure(...args);
  }

  markResourceTiming(...args: Parameters<Timeline["markResource"]>): object {
    return timeline().markResource(...args);
  }

  getEntries(): object[] {
    return timeline().entries.getEntries();
  }

  getEntriesByName(name: string, type?: string): object[] {
    return timeline().entries.getEntriesByName(name, type);
  }

  getEntriesByType(type: string): object[] {
    return timeline().entries.getEntriesByType(type);
  }

  clearMarks(name?: string): void {
    timeline().clear("mark", name);
  }

  clearMeasures(name?: string): void {
    timeline().clear("measure", name);
  }

  clearResourceTimings(): void {
    timeline().clear("resource");
  }

  toJSON(): object {
    return { timeOrigin };
  }
}

tag(Performance);
export const performance = new Performance();
