// Node's channel to a forked child: one JSON message a line.
import { type Callback, checkPath, coded } from "../../../osio/js/checks.ts";
import type { HandleStream } from "../../../osio/js/stream.ts";
import { type ChildProcess, spawn } from "./child.ts";
import { argsAndOptions, stdioList } from "./launch.ts";

export function openChannel(child: ChildProcess, channel: HandleStream): void {
  let partial = "";
  const disconnected = (): void => {
    if (!child.connected) return;
    child.connected = false;
    process.nextTick(() => child.emit("disconnect"));
  };
  channel.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() as string;
    for (const line of lines) process.nextTick(() => child.emit("message", JSON.parse(line)));
  });
  channel.on("end", disconnected).on("error", disconnected);

  function send(message: unknown, ...rest: unknown[]): boolean {
    if (message === undefined) throw coded("ERR_MISSING_ARGS", 'The "message" argument must be specified', TypeError);
    if (rest[0] && typeof rest[0] !== "function")
      throw coded("ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent", TypeError);
    const callback = rest.find((each) => typeof each === "function") as Callback | undefined;
    const report = (error?: Error | null): unknown =>
      callback ? callback(error ?? null) : error && child.emit("error", error);
    if (child.connected) return channel.write(`${JSON.stringify(message)}\n`, report);
    process.nextTick(report, coded("ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
    return false;
  }

  function disconnect(): void {
    if (!child.connected) child.emit("error", coded("ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
    channel.destroySoon();
    disconnected();
  }

  Object.assign(child, { connected: true, channel, send, disconnect });
}

/** Runs a module with an installed Node. Without one it fails with ENOENT. */
export function fork(module: unknown, ...rest: unknown[]): ChildProcess {
  const [args, options] = argsAndOptions(rest[0], rest[1]);
  const stdio = stdioList(options.stdio ?? (options.silent ? "pipe" : "inherit"));
  if (!Array.isArray(options.stdio)) stdio.push("ipc");
  if (!stdio.includes("ipc"))
    throw coded("ERR_CHILD_PROCESS_IPC_REQUIRED", "Forked processes must have an IPC channel in options.stdio");
  const all = [...(options.execArgv ?? []), checkPath(module, "modulePath"), ...args];
  return spawn(options.execPath || process.execPath, all, { ...options, stdio, shell: false });
}
