// Real pi with one fault: node wrapper.mjs FAULT PI ARGUMENTS…
// The fault is in the arguments, the commands or the records that pass through here, or else in sabotage.ts.
import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

const [fault, pi, ...given] = process.argv.slice(2);
const withoutFlag = (flag) => given.filter((word, i) => word !== flag && given[i - 1] !== flag);
const onType = (type, change) => (record) => (record.type === type ? change(record) : record);

const flags = {
  systemPromptIgnored: () => withoutFlag("--system-prompt"),
  builtInToolsStayOn: () => given.filter((word) => word !== "--no-builtin-tools"),
  projectAlwaysTrusted: () => [...given, "--approve"],
};
const commands = {
  steeringIsAFollowUp: onType("steer", (command) => ({ ...command, type: "follow_up" })),
  abortIgnored: onType("abort", (command) => ({ ...command, type: "abort_bash" })),
  imagesDropped: onType("prompt", ({ images, ...command }) => command),
  refusalIsAYes: onType("extension_ui_response", ({ id, type }) => ({ id, type, confirmed: true })),
  instructionsDropped: onType("compact", ({ customInstructions, ...command }) => command),
  forkIsAClone: onType("fork", (command) => ({ ...command, type: "clone" })),
};
const records = {
  neverSettles: onType("agent_settled", () => []),
  deltasTwice: onType("message_update", (record) => [record, record]),
  errorsHidden: onType("extension_error", () => []),
  noticesLoseTheirLevel: onType("extension_ui_request", ({ notifyType, ...record }) => record),
  retriesUnannounced: onType("auto_retry_end", () => []),
  logsToTheClient: onType("turn_start", (record) => ["A turn begins", record]),
  crashesInACall: onType("tool_execution_start", () => process.exit(3)),
};

function relay(from, to, change = (record) => record) {
  let unfinished = "";
  from.setEncoding("utf8").on("data", (data) => {
    const lines = (unfinished + data).split("\n");
    unfinished = lines.pop();
    for (const record of lines.flatMap((line) => change(JSON.parse(line)))) {
      to.write(`${typeof record === "string" ? record : JSON.stringify(record)}\n`);
    }
  });
}

const sabotage = fileURLToPath(new URL("sabotage.ts", import.meta.url));
const child = spawn(process.execPath, [pi, "-e", sabotage, ...(flags[fault]?.() ?? given)], {
  env: { ...process.env, FAULT: fault },
  stdio: ["pipe", given.includes("--version") ? "inherit" : "pipe", "inherit"],
});
relay(process.stdin, child.stdin, commands[fault]);
process.stdin.on("end", () => child.stdin.end());
if (child.stdout) relay(child.stdout, process.stdout, records[fault]);
child.on("close", (code) => process.exit(fault === "exitsWithAnError" ? 1 : code));
