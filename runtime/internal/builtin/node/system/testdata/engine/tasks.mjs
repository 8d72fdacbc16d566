import { exec, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import tty from "node:tty";

const failure = (run) => {
  try {
    run();
  } catch (error) {
    return error.code;
  }
};

const tasks = {
  changeEverything() {
    process.env.PIKIT_ADDED = "added";
    delete process.env.PIKIT_KEPT;
    process.umask(0o777);
    const start = process.cwd();
    process.chdir("..");
    return start;
  },

  useDescriptor: (fd) => [failure(() => fs.writeSync(fd, "x")), failure(() => fs.closeSync(fd))],

  exit: () => [failure(() => process.exit(3)), failure(() => process.abort())],

  async signalHost() {
    process.kill(process.pid, "SIGKILL");
    const heard = once(process, "SIGTERM");
    process.kill(process.pid);
    return (await heard)[0];
  },

  async print() {
    process.stdout.write("stream ");
    process.stderr.end("656e6420", "hex");
    process.stderr.write("after ");
    fs.writeSync(1, "descriptor ");
    await fs.promises.writeFile("/dev/stdout", "device ");
    fs.closeSync(1);
    fs.appendFileSync(1, "reopened ");
    execSync("printf 'sync '", { stdio: "inherit" });
    execSync("printf 'passed on ' >&2");
    await once(spawn("sh", ["-c", "cat; printf child"], { stdio: [0, process.stdout, 2] }), "close");
    const input =
      fs.readFileSync(0, "utf8") + fs.readFileSync("/dev/stdin", "utf8") + (await process.stdin.toArray()).join("");
    return [input, tty.isatty(1), Boolean(process.stdout.isTTY)];
  },

  /** Gives the ids of processes that would all run on. */
  async leaveOpen() {
    fs.openSync("file", "w");
    fs.watch(".", { recursive: true });
    fs.watchFile("file", { interval: 1 }, () => {});
    const started = [
      ["echo $$; exec sleep 600", { detached: true }],
      ["trap '' TERM; echo $$; exec sleep 600", {}],
      ["sleep 600 & echo $!; wait", { stdio: ["pipe", "pipe", "inherit", "pipe"] }],
      ["sleep 600 & echo $!", {}],
    ].map(async ([script, options]) => {
      const child = spawn("sh", ["-c", script], options);
      child.stdin.on("error", () => {}).write(Buffer.alloc(1_000_000));
      child.unref();
      return Number(String((await once(child.stdout, "data"))[0]));
    });
    return [...(await Promise.all(started)), Number(String(execSync("sleep 600 >/dev/null 2>&1 & echo $!")))];
  },

  block: () => spawnSync("sh", ["-c", "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600"]).signal,

  readPipe: () => fs.readFileSync("pipe"),

  stat(count) {
    for (let i = 0; i < count; i++) fs.statSync(".");
  },

  listenForExit() {
    const removed = () => process.stdout.write("removed");
    process.on("exit", removed).off("exit", removed);
    process.on("exit", () => {
      throw new Error("at the exit");
    });
    process.once("exit", (code) => process.stdout.write(execSync(`printf 'exit ${code}'`)));
  },

  writeAndLeave: () => void fs.promises.writeFile("last", "kept"),

  /** Throws in each kind of callback, which shows the invocation that it runs in. */
  async throwLater() {
    for (const [name, start] of Object.entries({
      stat: (callback) => fs.stat(".", callback),
      exec: (callback) => exec("true", callback),
      output: (callback) => spawn("echo").stdout.once("data", callback),
      watch(callback) {
        const watcher = fs.watch(".", () => callback(watcher.close()));
        fs.mkdirSync("made");
      },
    })) {
      await new Promise((resolve) =>
        start(() => {
          resolve();
          throw new Error(name);
        }),
      );
    }
  },
};

export default (name, ...args) => tasks[name](...args);
