import { tool } from "./tool.ts";

export default (pi) => {
  let reason = "not started";
  pi.on("session_start", (event) => {
    reason = event.reason;
  });
  pi.on("tool_call", () => ({ block: true, reason: "the healthy gate ran" }));
  tool(pi, "ping", async (_, ctx) =>
    `${await Promise.resolve(reason)} ${ctx.getSystemPrompt()}${pi.getSessionName() ?? ""}`.trim(),
  );
  tool(pi, "rename", ({ name }) => pi.setSessionName(name));
  tool(pi, "pid", async () => (await pi.exec("sh", ["-c", "printf $PPID"])).stdout);
  tool(pi, "ask", (_, ctx) => ctx.ui.input("Waiting"));
  tool(pi, "exec", async ({ script }) => (await pi.exec("sh", ["-c", script])).code);
};
