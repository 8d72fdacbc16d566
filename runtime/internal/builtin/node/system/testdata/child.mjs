import { AsyncLocalStorage } from "node:async_hooks";
import { ChildProcess, exec, execFile, fork, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { promisify } from "node:util";

export default async ({ log, attempt, dir }) => {
  /** Logs the child's events, and its output apart, since the two are not ordered. */
  const follow = (label, child) =>
    new Promise((resolve) => {
      const events = [];
      const output = ["", ""];
      for (const name of ["spawn", "error", "exit"]) child.on(name, (...args) => events.push([name, ...args]));
      [child.stdout, child.stderr].forEach(
        (pipe, i) => void pipe?.setEncoding("utf8").on("data", (text) => (output[i] += text)),
      );
      child.on("close", (...args) =>
        resolve(log(label, events, args, output, child.exitCode, child.signalCode, child.killed)),
      );
    });
  const sh = (script, options) => spawn("sh", ["-c", script], options);

  const plain = sh("printf 'é'; printf err >&2; exit 3");
  log(
    "child",
    plain instanceof ChildProcess,
    plain.pid > 0,
    plain.spawnfile,
    plain.spawnargs,
    plain.stdio.length,
    plain.exitCode,
  );
  log("directions", plain.stdin.writable, plain.stdin.readable, plain.stdout.readable);
  await follow("plain", plain);
  log("kill after exit", plain.kill());

  const missing = spawn("no-such-program", ["a"]);
  missing.on("error", (error) => log("error", error.message, { ...error }, missing.pid));
  await follow("missing", missing);

  const cat = spawn("cat");
  cat.stdin.write("one ");
  cat.stdin.end(Buffer.from("two"));
  await follow("stdin", cat);

  const big = spawn("cat");
  log("backpressure", big.stdin.write(Buffer.alloc(2_000_000)));
  big.stdin.end();
  let count = 0;
  for await (const chunk of big.stdout) count += chunk.length;
  log("large", count);
  log("unread output", await once(sh("echo unread; echo unread >&2"), "close"));

  const sleeper = spawn("sleep", ["60"]);
  log("kill", sleeper.kill("SIGKILL"));
  await follow("killed", sleeper);
  await attempt("gone", () => process.kill(sleeper.pid, 0));
  await follow("timeout", spawn("sleep", ["60"], { timeout: 10 }));
  const controller = new AbortController();
  const abortable = spawn("sleep", ["60"], { signal: controller.signal, killSignal: "SIGINT" });
  abortable.on("spawn", () => setImmediate(() => controller.abort()));
  await follow("abort", abortable);
  const group = sh("sleep 60 & echo started; wait", { detached: true });
  group.stdout.once("data", () => process.kill(-group.pid, "SIGTERM"));
  await follow("group", group);

  const quiet = sh("cat; echo x", { stdio: "ignore" });
  log("ignore", quiet.stdio, quiet.stdout);
  await follow("ignored", quiet);
  const extra = sh('read line <&3; echo "got $line" >&3', { stdio: ["ignore", "ignore", "ignore", "pipe"] });
  extra.stdio[3].write("hello\n");
  log("two-way pipe", String((await once(extra.stdio[3], "data"))[0]));
  const first = sh("sleep 0.02; echo b; echo a");
  await follow("chained", spawn("sort", { stdio: [first.stdout, "pipe", "pipe"] }));
  const closed = sh("exec 0<&-; echo closed; exec sleep 60");
  await once(closed.stdout, "data");
  closed.stdin.write("x");
  log("broken pipe", await once(closed.stdin, "error"));
  closed.kill();
  await attempt("cwd is a file", () => spawn("sh", { cwd: "/dev/null" }));

  const ran = (label, start) =>
    new Promise((resolve) =>
      start((error, ...output) => resolve(log(label, error?.message, error && { ...error }, output))),
    );
  await ran("exec", (done) => exec("echo out; echo err >&2", done));
  await ran("exec fails", (done) => exec("echo err >&2; exit 4", { cwd: dir }, done));
  await ran("bytes", (done) => execFile("printf", ["ab"], { encoding: "buffer" }, done));
  await ran("execFile of nothing", (done) => execFile("no-such-program", undefined, undefined, done));
  await ran("exec timeout", (done) => exec("exec sleep 60", { timeout: 10 }, done));
  await ran("maxBuffer", (done) => exec("echo 0123456789; exec sleep 60", { maxBuffer: 4 }, done));
  await ran("aborted", (done) => exec("exec sleep 60", { signal: AbortSignal.abort() }, done));
  const promise = promisify(exec)("echo promised");
  log("promisify", promise.child instanceof ChildProcess, await promise);
  await promisify(execFile)("sh", ["-c", "echo out; exit 1"]).catch((error) =>
    log("promisify fails", error.code, error.stdout, error.stderr),
  );

  fs.writeFileSync(
    `${dir}/forked`,
    'read message <&$NODE_CHANNEL_FD; printf \'{"got":%s,"arg":"%s"}\\n2\\n\' "$message" "$1" >&3',
  );
  const forked = fork(`${dir}/forked`, ["x"], { execPath: "/bin/sh", execArgv: [], silent: true });
  const messages = [];
  forked.on("message", (message) => messages.push(message)).send({ n: 1 });
  await Promise.all([once(forked, "disconnect"), once(forked, "exit")]);
  log("fork", messages, forked.connected, await new Promise((resolve) => forked.send("late", resolve)));

  log("an option that is not spawn's", await once(spawn("true", { maxBuffer: [1, 2] }), "close"));

  const storage = new AsyncLocalStorage();
  const seen = [];
  const child = storage.run("starter", () => sh("echo x"));
  child.stdout.on("data", () => seen.push(storage.getStore()));
  await new Promise((resolve) => child.on("exit", () => seen.push(storage.getStore())).on("close", resolve));
  log("context", seen);
};
