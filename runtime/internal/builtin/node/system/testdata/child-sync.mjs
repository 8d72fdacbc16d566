import { execFileSync, execSync, spawnSync } from "node:child_process";
import fs from "node:fs";

export default async ({ log, attempt, dir }) => {
  const show = (label, { pid, error, ...rest }) =>
    log(label, pid > 0, rest, error?.message, error && { ...error, error: undefined });
  const fails = (label, run) => {
    try {
      log(`${label} succeeds`, run());
    } catch (error) {
      log(label, error.message, error.code, error.status, error.signal, error.stdout, error.stderr);
    }
  };
  const text = { encoding: "utf8" };

  show("plain", spawnSync("sh", ["-c", "printf é; printf err >&2; exit 3"]));
  show("input", spawnSync("cat", { input: "in\n", ...text }));
  show("no input", spawnSync("cat", null, text));
  show("shell", spawnSync("echo", ["$((1+1))", 5], { shell: true, ...text }));
  show("signal", spawnSync("sh", ["-c", "kill -USR1 $$"], text));
  show("missing", spawnSync("no-such-program", ["a"]));
  show("missing folder", spawnSync("sh", { cwd: `${dir}/no` }));
  show("timeout", spawnSync("sleep", ["60"], { timeout: 20, killSignal: "SIGKILL", ...text }));
  show("ignored", spawnSync("echo", ["x"], { stdio: "ignore" }));
  show(
    "extra pipe",
    spawnSync("sh", ["-c", "echo three >&3"], { stdio: ["ignore", "pipe", "ignore", "pipe"], ...text }),
  );
  const flood = spawnSync("yes", { maxBuffer: 1000 });
  log("maxBuffer", flood.error.code, flood.status, flood.stdout.length >= 1000);
  await attempt("bad maxBuffer", () => spawnSync("true", { maxBuffer: [1, 2] }));
  log("large", spawnSync("cat", { input: Buffer.alloc(3_000_000, 97), maxBuffer: Infinity }).stdout.length);

  fs.mkdirSync(`${dir}/b in`);
  fs.writeFileSync(`${dir}/b in/tool`, 'echo "bare $1"', { mode: 0o755 });
  fs.writeFileSync(`${dir}/b in/data`, "");
  log("PATH of the child", execFileSync("tool", ["a b"], { env: { PATH: `/nowhere:${dir}/b in` }, ...text }));
  log("relative to cwd", execFileSync("./tool", { cwd: `${dir}/b in`, ...text }));
  log(
    "not executable",
    spawnSync("data", { env: { PATH: `${dir}/b in` } }).error.code,
    spawnSync(`${dir}/b in/data`).error.code,
  );
  log(
    "env",
    execFileSync("/usr/bin/env", { env: { A: 1, B: undefined, C: null }, ...text }),
    execFileSync("/usr/bin/env", { env: {}, ...text }),
  );
  log("argv0", execFileSync("sh", ["-c", "echo $0"], { argv0: "named", ...text }));
  process.env.PARITY = "inherited";
  process.chdir(dir);
  log("inherits", execSync('echo "$PARITY"; pwd -P; cd "b in"', text), execSync("pwd -P", { cwd: "b in" }).toString());

  const fd = fs.openSync("log", "a");
  log("to a file", execSync("echo out; echo err >&2", { stdio: ["ignore", fd, fd] }), fs.readFileSync("log", "utf8"));
  fs.closeSync(fd);
  log("waits for the pipes", execSync("(sleep 0.05; echo late) & echo early", text));

  fails("execSync", () => execSync("echo out; echo err >&2; exit 2", { stdio: "pipe", ...text }));
  fails("execFileSync", () => execFileSync("false", ["x"], text));
  fails("execFileSync of nothing", () => execFileSync("no-such-program"));
  fails("execSync timeout", () => execSync("exec sleep 60", { timeout: 20, ...text }));
  await attempt("no file", () => spawnSync());
  await attempt("empty file", () => spawnSync(""));
  await attempt("args", () => spawnSync("ls", "-l"));
  await attempt("null byte", () => spawnSync("ls", ["a\0"]));
  await attempt("stdio", () => spawnSync("ls", { stdio: "sideways" }));
  await attempt("timeout", () => spawnSync("ls", { timeout: -1 }));
  await attempt("killSignal", () => spawnSync("ls", { killSignal: "SIGNOTHING" }));
};
