export { Performance, performance } from "./performance.ts";
export {
  PerformanceEntry,
  PerformanceMark,
  PerformanceMeasure,
  PerformanceObserver,
  PerformanceObserverEntryList,
} from "./timeline.ts";
