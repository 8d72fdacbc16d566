// Notes each lifecycle rule that it sees broken. The notes are global, so that they outlive reloads.
import { tool } from "./tool.ts";

globalThis.witness ??= { broken: [], running: 0, starts: 0, shutdowns: 0 };
const { witness } = globalThis;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const check = (holds, rule) => holds || witness.broken.push(rule);

function rejected(call) {
  try {
    call();
  } catch (error) {
    return error.name === "AbortError";
  }
  return false;
}

export default async (pi) => {
  let shutdowns = 0;
  const signals = new Set();

  async function work({ delay, ask }, ctx) {
    const { signal } = ctx;
    check(shutdowns === 0, "work began after session_shutdown");
    witness.running++;
    signals.add(signal);
    try {
      await (ask ? ctx.ui.confirm(String(delay), "") : delay && sleep(delay));
    } catch (error) {
      check(error.name === "AbortError", `a dialog failed: ${error}`);
    }
    const retired = () => {
      check(
        rejected(() => pi.setSessionName("late")),
        "pi worked after retirement",
      );
      check(
        rejected(() => ctx.ui.notify("late")),
        "ctx worked after retirement",
      );
      signals.delete(signal);
      witness.running--;
    };
    if (!signal.aborted) return signal.addEventListener("abort", retired);
    retired();
    throw new Error("a late failure");
  }

  tool(pi, "work", work);
  pi.on("tool_call", (event, ctx) => work(event.input, ctx));
  pi.on("tool_call", () => ({ block: true, reason: "the last handler" }));
  pi.on("session_shutdown", () => {
    check(++shutdowns === 1, "session_shutdown fired twice");
    check(
      [...signals].every((signal) => signal.aborted),
      "work was running at session_shutdown",
    );
    witness.shutdowns++;
  });
  tool(pi, "verdict", async () => {
    while (witness.running > 0) await sleep(1);
    return witness.broken.join("; ");
  });
  tool(pi, "shutdowns", () => witness.shutdowns);
  await null;
};
