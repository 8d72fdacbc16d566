// Real pi's side of the work; work.go is ours.
// Usage: node pi.mjs PI_PACKAGE KIND SIZE EXTENSION...
import assert from "node:assert";
import { enableCompileCache } from "node:module";
import { pathToFileURL } from "node:url";

const sampleMilliseconds = 300;

enableCompileCache();
const [piPackage, kind, sizeText, ...paths] = process.argv.slice(2);
const size = Number(sizeText);
const cwd = process.cwd();
/** @param {string} file */
const fromPi = (file) => import(pathToFileURL(`${piPackage}/dist/${file}`).href);

if (kind === "load") {
  const { errors } = await (await fromPi("bundle/index.js")).discoverAndLoadExtensions(paths, cwd, cwd);
  assert.deepEqual(errors, []);
  process.exit(0);
}

// The bundle does not export the loader that shares modules between sessions.
const { loadExtensionsCached } = await fromPi("core/extensions/loader.js");
const { ExtensionRunner } = await fromPi("core/extensions/runner.js");
const { SessionManager } = await fromPi("core/session-manager.js");

async function open() {
  const { extensions, runtime, errors } = await loadExtensionsCached(paths, cwd);
  assert.deepEqual(errors, []);
  const runner = new ExtensionRunner(extensions, runtime, cwd, SessionManager.inMemory(cwd));
  await runner.emit({ type: "session_start", reason: "startup" });
  return runner;
}

const runners = [await open()];

/** @returns {() => Promise<void>} */
function repetition() {
  const [runner] = runners;
  if (kind === "gate") {
    const event = { type: "tool_call", toolName: "bash", toolCallId: "1", input: { command: "git status --short" } };
    return async () => assert.equal(await runner.emitToolCall(event), undefined);
  }
  if (kind === "context") {
    const content = (/** @type {number} */ i) => [{ type: "text", text: `${String(i).padStart(9, "0")} `.repeat(200) }];
    const messages = Array.from({ length: size }, (_, i) => ({ role: "user", content: content(i), timestamp: i }));
    return async () => assert.equal((await runner.emitContext(messages)).length, size / 2);
  }
  return () => runner.getToolDefinition("hash").execute("1", { length: size });
}

/** @param {() => Promise<void>} once */
async function repeat(once) {
  const began = performance.now();
  let count = 0;
  for (; performance.now() - began < sampleMilliseconds; count++) await once();
  return (performance.now() - began) / 1000 / count;
}

if (kind === "sessions") {
  const began = performance.now();
  while (runners.length < size) runners.push(await open());
  console.log((performance.now() - began) / 1000);
} else {
  const once = repetition();
  await repeat(once);
  console.log(await repeat(once));
}
