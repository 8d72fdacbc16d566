import { print } from "native:core/host";
import type { Any } from "./internal/types.ts";
import { formatWithOptions } from "./util/format.ts";

interface Sink {
  write(text: string): unknown;
}

interface Options {
  stdout: Sink;
  stderr?: Sink;
  groupIndentation?: number;
  colorMode?: boolean | "auto";
  inspectOptions?: object;
}

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Number(milliseconds.toFixed(3))}ms` : `${(milliseconds / 1000).toFixed(3)}s`;
}

/** Closures, because a console's methods work when they are taken off it. */
function methods({ stdout, stderr = stdout, groupIndentation = 2, colorMode, inspectOptions }: Options) {
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();
  const options = { colors: colorMode === true, ...inspectOptions };
  let indent = "";

  const printer =
    (sink: Sink) =>
    (...args: unknown[]) => {
      const text = formatWithOptions(options, ...args);
      sink.write(`${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`);
    };
  const [log, error] = [printer(stdout), printer(stderr)];
  const group = (...label: unknown[]) => {
    if (label.length > 0) log(...label);
    indent += " ".repeat(groupIndentation);
  };
  const timeLog = (label: unknown = "default", ...data: unknown[]) => {
    const start = starts.get(`${label}`);
    if (start === undefined) process.emitWarning(`No such label '${label}' for a console timer`);
    else log("%s: %s", label, duration(performance.now() - start), ...data);
  };
  /** As in Node when it has no terminal and no inspector. */
  const nothing = () => {};

  return {
    log,
    info: log,
    debug: log,
    dirxml: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd() {
      indent = indent.slice(groupIndentation);
    },
    dir: (value: unknown, given?: object) =>
      log(require("./util/inspect.ts").inspect(value, { customInspect: false, ...options, ...given })),
    table: (data: unknown, columns?: string[]) =>
      log(Object(data) === data ? require("./util/table.ts").table(data, columns, options) : data),
    trace: (...args: unknown[]) =>
      error(Object.assign(new Error(formatWithOptions(options, ...args)), { name: "Trace" }).stack?.trimEnd()),
    assert(holds: unknown, ...args: unknown[]) {
      if (holds) return;
      if (typeof args[0] === "string") error(`Assertion failed: ${args[0]}`, ...args.slice(1));
      else error("Assertion failed", ...args);
    },
    count(label: unknown = "default") {
      counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
      log(`${label}: ${counts.get(`${label}`)}`);
    },
    countReset: (label: unknown = "default") => void counts.delete(`${label}`),
    time: (label: unknown = "default") => void (starts.has(`${label}`) || starts.set(`${label}`, performance.now())),
    timeLog,
    timeEnd(label: unknown = "default") {
      timeLog(label);
      starts.delete(`${label}`);
    },
    clear: nothing,
    profile: nothing,
    profileEnd: nothing,
    timeStamp: nothing,
  };
}

class Console {
  constructor(first: Any, stderr?: Sink) {
    const options = typeof first?.write === "function" ? { stdout: first, stderr } : first;
    if (typeof options?.stdout?.write !== "function") {
      throw require("./internal/errors.ts").coded(
        "ERR_CONSOLE_WRITABLE_STREAM",
        "Console expects a writable stream for stdout",
        TypeError,
      );
    }
    // A subclass's own methods win.
    for (const [name, method] of Object.entries(methods(options))) if (!(name in this)) (this as Any)[name] = method;
  }
}

export default Object.assign(new Console({ write: print }), { Console });
