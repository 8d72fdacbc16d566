import { contentText } from "../ai/transcript.ts";
import type { Block, Content, Message, Usage } from "../types.ts";

/** How much of a tool's result a summarizing model is shown. */
const MAX_RESULT_LENGTH = 2000;
const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1200;

const blocksOf = (content: Content = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

function shellText({
  command,
  output,
  exitCode,
  cancelled,
  truncated,
  fullOutputPath,
  fullOutputError,
}: Message): string {
  const parts = [`Ran \`${command}\`\n${output ? `\`\`\`\n${output}\n\`\`\`` : "(no output)"}`];
  if (cancelled) parts.push("(command cancelled)");
  else if (exitCode) parts.push(`Command exited with code ${exitCode}`);
  const rest = fullOutputPath
    ? `. Full output: ${fullOutputPath}`
    : fullOutputError
      ? `. The rest was not saved: ${fullOutputError}`
      : "";
  if (truncated) parts.push(`[Output truncated${rest}]`);
  return parts.join("\n\n");
}

/** Turns pi's own kinds of message into a user's, and drops those that no model should see. */
export function convertToLlm(messages: Message[]): Message[] {
  return messages.flatMap((message) => {
    const asUser = (content?: Content) => [{ role: "user", content: blocksOf(content), timestamp: message.timestamp }];
    switch (message.role) {
      case "bashExecution":
        return message.excludeFromContext ? [] : asUser(shellText(message));
      case "custom":
        return asUser(message.content);
      case "branchSummary":
        return asUser(
          `Another branch of this conversation was tried and left. In short:\n\n<summary>\n${message.summary}</summary>`,
        );
      case "compactionSummary":
        return asUser(
          `The earlier messages are gone, and this stands for them:\n\n<summary>\n${message.summary}\n</summary>`,
        );
      default:
        return ["system", "user", "assistant", "toolResult"].includes(message.role) ? [message] : [];
    }
  });
}

function callText({ name, arguments: input = {} }: Block): string {
  const pairs = Object.entries(input).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${name}(${pairs.join(", ")})`;
}

function shortened(result: string): string {
  if (result.length <= MAX_RESULT_LENGTH) return result;
  const kept = result.slice(0, MAX_RESULT_LENGTH).replace(/[\ud800-\udbff]$/, "");
  return `${kept}\n\n[... ${result.length - MAX_RESULT_LENGTH} more characters truncated]`;
}

/** Writes a conversation as one text, for a model to summarize. Thinking is left out. */
export function serializeConversation(messages: Message[]): string {
  const labelled = (label: string, text: string) => (text ? [`[${label}]: ${text}`] : []);
  const paragraphs = messages.flatMap(({ role, content }) => {
    if (role === "user") return labelled("User", contentText(content, ""));
    if (role === "toolResult") return labelled("Tool result", shortened(contentText(content, "")));
    if (role !== "assistant") return [];
    const calls = blocksOf(content).filter((block) => block.type === "toolCall");
    return [
      ...labelled("Assistant", contentText(content)),
      ...labelled("Assistant tool calls", calls.map(callText).join("; ")),
    ];
  });
  return paragraphs.join("\n\n");
}

function lengthOf(block: Block): number {
  if (block.type === "image") return TOKENS_PER_IMAGE * CHARACTERS_PER_TOKEN;
  return (
    block.type === "toolCall" ? block.name + JSON.stringify(block.arguments) : (block.text ?? block.thinking ?? "")
  ).length;
}

export function estimateTokens({
  content,
  summary,
  command,
  output,
  sections = {},
  toolsAdded,
  excludeFromContext,
}: Message): number {
  if (excludeFromContext) return 0;
  const others = [summary, command, output, ...Object.values(sections), JSON.stringify(toolsAdded)].join("");
  return Math.ceil(
    blocksOf(content).reduce((sum, block) => sum + lengthOf(block), others.length) / CHARACTERS_PER_TOKEN,
  );
}

export const calculateContextTokens = (usage: Usage): number =>
  usage.totalTokens || usage.input + usage.output + usage.cacheRead + usage.cacheWrite;

export const DEFAULT_COMPACTION_SETTINGS = { enabled: true, reserveTokens: 16384, keepRecentTokens: 20000 };

export const shouldCompact = (tokens: number, window: number, settings: typeof DEFAULT_COMPACTION_SETTINGS): boolean =>
  settings.enabled && tokens > window - settings.reserveTokens;
