// From the text that a model sends for a tool call to the arguments that the tool gets.
import { partialJson, repair, validate } from "native:pi-ai";
import type { Tool } from "../types.ts";

type Parsed = { arguments: object; argumentsError?: string };
type ToolCall = Parsed & { name: string };

const isRecord = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const withReceived = (problem: string, received?: string): string => `${problem}\n\nReceived arguments:\n${received}`;

export const repairJson = (json: string): string => repair(json);

export function parseJsonWithRepair(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return JSON.parse(repairJson(json));
  }
}

export function parseStreamingJson(json = ""): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return partialJson()(json) ?? {};
  }
}

export function parseToolCallArguments(json = ""): Parsed {
  try {
    const parsed = json.trim() === "" ? {} : parseJsonWithRepair(json);
    return isRecord(parsed)
      ? { arguments: parsed }
      : { arguments: {}, argumentsError: withReceived("The arguments are not an object", json) };
  } catch (error) {
    return { arguments: {}, argumentsError: withReceived((error as Error).message, json) };
  }
}

export class ToolCallArgumentsStream {
  #pieces: string[] = [];
  #read = partialJson();

  get text(): string {
    return this.#pieces.join("");
  }

  append(delta: string): object {
    this.#pieces.push(delta);
    const value = this.#read(delta);
    return isRecord(value) ? value : {};
  }

  /** Takes the whole text. If that carries on from the text so far, delta is what is new. */
  replace(text: string): { delta: string | undefined; arguments: object } {
    const delta = text.startsWith(this.text) ? text.slice(this.text.length) : undefined;
    if (delta === undefined) [this.#pieces, this.#read] = [[], partialJson()];
    return { delta, arguments: this.append(delta ?? text) };
  }

  finish(): Parsed {
    return parseToolCallArguments(this.text);
  }
}

export function validateToolArguments(tool: Tool, call: ToolCall): unknown {
  const heading = `Validation failed for tool "${call.name}":`;
  if (call.argumentsError) throw new Error(`${heading}\n${call.argumentsError}`);
  const { value, problems } = validate(tool.parameters, call.arguments);
  if (problems.length === 0) return value;
  throw new Error(withReceived([heading, ...problems].join("\n  - "), JSON.stringify(call.arguments, null, 2)));
}

export function validateToolCall(tools: Tool[], call: ToolCall): unknown {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) throw new Error(`Tool "${call.name}" not found`);
  return validateToolArguments(tool, call);
}
