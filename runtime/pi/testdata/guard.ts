// The parts from which the tests of guards build their extensions.
import { tool } from "./tool.ts";

const recurse = () => 1 + recurse();

export const crashable = (pi) => pi.registerCommand("crash", { handler: recurse });
export const replacing = (pi) => tool(pi, "bash", () => "remote");
export const gating = (pi) => pi.on("tool_call", () => {});
