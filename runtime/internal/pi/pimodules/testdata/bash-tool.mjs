import fs from "node:fs";
import * as pi from "@earendil-works/pi-coding-agent";

export default async ({ log, attempt, dir }) => {
  const brief = (key, value) => {
    if (key === "wall_time_seconds") return typeof value;
    if (key === "full_output_path") return typeof value;
    if (key === "fullOutputPath") return [fs.statSync(value).size, fs.rmSync(value)];
    const text = typeof value === "string" ? value.replace(/Full output: .*\.log/, "Full output: FILE") : "";
    return text.length > 200 ? `${text.slice(0, 8)}(${text.length})${text.slice(-90)}` : text || value;
  };
  const run = async (input, options, ...rest) => {
    const result = await pi
      .createBashToolDefinition(dir, options)
      .execute("1", input, ...rest)
      .catch((error) => `throws ${error.message}`);
    log(JSON.stringify(input), JSON.parse(JSON.stringify(result, brief)));
  };
  for (const command of [
    "echo hi",
    "echo oh >&2",
    "true",
    "echo x; exit 3",
    "exit 1",
    "kill -9 $$",
    "pwd; cat",
    "seq 2000",
    "seq 2500; exit 2",
    "seq 300000",
    "printf '%060000d' 1",
    "printf '%01000d\\n' $(seq 100)",
    "printf '\\033[31mr\\r\\n\\377\\303'; printf '\\251'",
  ])
    await run({ command });
  await run({ command: "sleep 60", timeout: 0.1 });
  await run({ command: "echo never" }, {}, AbortSignal.abort());
  for (const timeout of [0, -1, 1e12])
    await attempt(`timeout ${timeout}`, () => pi.createBashTool(dir).execute("1", { command: "true", timeout }));
  await attempt("no folder", () => pi.createBashTool(`${dir}/none`).execute("1", { command: "true" }));

  const [controller, updates] = [new AbortController(), []];
  await run(
    { command: "echo started; sleep 60" },
    {},
    controller.signal,
    (update) => updates.push(update) > 1 && controller.abort(),
  );
  log(
    "updates",
    updates.map((update) => update.content),
  );

  process.env.PI_MODEL = "outer";
  const sessionManager = { getSessionId: () => "s", getSessionFile: () => undefined };
  const ctx = { cwd: dir, model: { id: "m", provider: "p" }, thinkingLevel: "low", sessionManager };
  const command = 'echo "$PI_MODEL,$PI_PROVIDER,$PI_SESSION_ID,$PI_SESSION_FILE,$PI_REASONING_LEVEL,$HOOKED,$first"';
  const spawnHook = (launch) => ({
    ...launch,
    command: `${launch.command}; pwd`,
    cwd: "/",
    env: { ...launch.env, HOOKED: "yes" },
  });
  for (const options of [{}, { exposeSessionEnvironment: false }, { commandPrefix: "first=1", spawnHook }])
    await run({ command }, options, undefined, undefined, ctx);

  for (const end of [0, 4, null, "aborted", "timeout:5", "other"]) {
    const exec = async (script, cwd, { onData, timeout }) => {
      const bytes = Buffer.from(`é ${script} ${cwd === dir} ${timeout}`);
      for (const chunk of [bytes.subarray(0, 1), bytes.subarray(1)]) onData(chunk);
      if (typeof end === "string") throw new Error(end);
      return { exitCode: end };
    };
    await run({ command: "far", timeout: 5 }, { operations: { exec } });
  }

  const [local, chunks] = [pi.createLocalBashOperations(), []];
  log(
    "local",
    await local.exec("echo $A; exit 2", dir, { onData: (chunk) => chunks.push(chunk), env: { A: "a" } }),
    Buffer.concat(chunks).toString(),
  );
  log(
    "local timeout",
    await local.exec("sleep 60", dir, { onData() {}, timeout: 0.1 }).catch((error) => error.message),
  );
  log("shell", pi.getShellConfig("/bin/sh"), pi.getShellConfig().args);
};
