export { version as VERSION } from "native:pi-exports";

export const CONFIG_DIR_NAME = ".pi";
export const CURRENT_SESSION_VERSION = 3;
export const SHELL_COMMAND_ENV_VAR = "PI_BASH_COMMAND";
export const VIRTUAL_MODEL_STATE_ENTRY = "pi.virtual-model-state";

export const defineTool = <Tool>(tool: Tool): Tool => tool;

type ToolEvent = { toolName: string };

export const isToolCallEventType = (name: string, event: ToolEvent): boolean => event.toolName === name;

const resultOf = (name: string) => (event: ToolEvent) => event.toolName === name;

export const isBashToolResult = resultOf("bash");
export const isEditToolResult = resultOf("edit");
export const isFindToolResult = resultOf("find");
export const isGrepToolResult = resultOf("grep");
export const isLsToolResult = resultOf("ls");
export const isPowerShellToolResult = resultOf("powershell");
export const isReadToolResult = resultOf("read");
export const isWriteToolResult = resultOf("write");

export function getAgentDir(): string {
  const { join } = require("node:path");
  const { homedir } = require("node:os");
  const chosen = process.env.PI_CODING_AGENT_DIR;
  if (!chosen) return join(homedir(), CONFIG_DIR_NAME, "agent");
  return /^~($|[/\\])/.test(chosen) ? join(homedir(), chosen.slice(1)) : chosen;
}

type Source = { source: string; scope?: string; origin?: string; baseDir?: string };

export function createSyntheticSourceInfo(
  path: string,
  { source, scope = "temporary", origin = "top-level", baseDir }: Source,
): object {
  return { path, source, scope, origin, baseDir };
}

type Listener = { channel: string; handler: (data: unknown) => unknown };

/** A bus of the extension's own. One listener's failure is printed, and stops no other. */
export function createEventBus(): object {
  const listeners = new Set<Listener>();
  const deliver = async ({ handler }: Listener, data: unknown) => handler(data);
  return {
    emit(channel: string, data: unknown): void {
      for (const listener of [...listeners].filter((candidate) => candidate.channel === channel)) {
        deliver(listener, data).catch((error) => console.error(`A listener of ${channel} failed:`, error));
      }
    },
    on(channel: string, handler: Listener["handler"]): () => void {
      const listener = { channel, handler };
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    clear: (): void => listeners.clear(),
  };
}
