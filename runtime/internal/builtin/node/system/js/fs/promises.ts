import { withLazy } from "../../../core/js/internal/lazy.ts";
import { pathOperations } from "./paths.ts";
import { promised, promiseForm } from "./steps.ts";

const handles = (): typeof import("./handle.ts") => require("./handle.ts");

const writer =
  (name: "writeFile" | "appendFile") =>
  (file: unknown, data: unknown, options?: unknown): Promise<void> => {
    const isSeries = typeof data === "object" && data !== null && !ArrayBuffer.isView(data);
    return isSeries && (Symbol.asyncIterator in data || Symbol.iterator in data)
      ? handles().writeSeries(file, data as AsyncIterable<unknown>, options, name === "writeFile" ? "w" : "a")
      : promised(pathOperations[name](file, data, options));
  };

export default withLazy(
  {
    ...Object.fromEntries(Object.entries(pathOperations).map(([name, operation]) => [name, promiseForm(operation)])),
    writeFile: writer("writeFile"),
    appendFile: writer("appendFile"),
    open: async (path: unknown, flags?: unknown, mode?: unknown) =>
      new (handles().FileHandle)(await promised(pathOperations.open(path, flags, mode))),
    glob: (pattern: unknown, options?: unknown): unknown => require("./glob.ts").globLater(pattern, options),
    watch: (path: unknown, options?: unknown): unknown => require("./watch.ts").changes(path, options),
    mkdtempDisposable: (prefix: unknown, options?: unknown): unknown =>
      require("./dir.ts").mkdtempDisposable(prefix, options),
  },
  { constants: () => require("./constants.ts").constants },
);
