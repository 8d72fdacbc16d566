// Tools run through runToolCall, which is the step of pi's agent loop that validates, gates and catches.
import { type AgentTool, runToolCall } from "@earendil-works/pi-agent-core";
import { type RegisteredTool, wrapRegisteredTool } from "@earendil-works/pi-coding-agent";
import type { Json } from "./rpc.ts";
import type { Session } from "./session.ts";

/** A tool of the host, which pi only has to know. */
export function standIn(
  { name, description = "", parameters = { type: "object" } }: Json,
  execute: () => Json = () => ({}),
): AgentTool {
  return { name, label: name, description, parameters, execute: async () => execute() };
}

export const hostTools = (tools: Json[]): Record<string, AgentTool> =>
  Object.fromEntries(tools.map((tool) => [tool.name, standIn(tool)]));

/** Runs one tool as the agent loop would, with whatever hooks and callbacks options holds. */
export function run(tool: AgentTool, { toolCallId, input }: Json, options: Json): ReturnType<typeof runToolCall> {
  const call = { type: "toolCall" as const, id: toolCallId, name: tool.name, arguments: input ?? {} };
  return runToolCall(call, { tools: [tool], context: { messages: [], tools: [tool] }, ...options });
}

export async function executeTool(
  session: Session,
  registered: RegisteredTool,
  params: Json,
  signal: AbortSignal,
): Promise<object> {
  const onUpdate = (partialResult: object) =>
    session.tell("onUpdate", "extensions.tools.update", { toolCallId: params.toolCallId, partialResult });
  const { result, isError } = await run(wrapRegisteredTool(registered, session.runner), params, { signal, onUpdate });
  return isError ? { ...result, isError } : result;
}

/** ctx.executeTool, which the host carries out because it has the other tools. */
export function executeNested(
  session: Session,
): (parentToolCallId: string, name: string, input: object) => Promise<object> {
  const counts = new Map<string, number>();
  return async (parentToolCallId, name, input) => {
    counts.set(parentToolCallId, (counts.get(parentToolCallId) ?? 0) + 1);
    const toolCallId = `${parentToolCallId}/${counts.get(parentToolCallId)}`;
    const tool = standIn({ name }, () =>
      session.ask("session.executeTool", { parentToolCallId, toolCallId, name, input }),
    );
    return run(tool, { toolCallId, input }, {});
  };
}
