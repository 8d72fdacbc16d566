// A transcript keeps its prompt and tools in system messages, each of which amends those before it.
import type { Content, Context, Message, Tool } from "../types.ts";

const isSystem = (message: Message): boolean => message.role === "system";
const paragraphs = (texts: (string | null)[]): string => texts.filter(Boolean).join("\n\n");

export function contentText(content: Content = "", separator = "\n"): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join(separator);
}

export const getSystemMessageText = (message: Message): string =>
  paragraphs([contentText(message.content), ...Object.values(message.sections ?? {})]);

export function createInitialSystemMessage(prompt?: string, tools?: Tool[]): Message | undefined {
  if (!prompt && !tools?.length) return undefined;
  return { role: "system", content: prompt ?? "", ...(tools?.length && { toolsAdded: tools }), timestamp: 0 };
}

const ledBy = (first: Message | undefined, messages: Message[]): Context => ({
  messages: first ? [first, ...messages] : messages,
});

export const normalizeContext = (context: Context): Context =>
  ledBy(createInitialSystemMessage(context.systemPrompt, context.tools), context.messages);

export const getInitialSystemMessage = ([first]: Message[]): Message | undefined =>
  first && isSystem(first) ? first : undefined;

export const withoutInitialSystemMessage = (messages: Message[]): Message[] =>
  getInitialSystemMessage(messages) ? messages.slice(1) : messages;

export function getCurrentTools(messages: Message[]): Tool[] {
  const current = new Map<string, Tool>();
  for (const { toolsRemoved = [], toolsAdded = [] } of messages.filter(isSystem)) {
    for (const tool of toolsRemoved) current.delete(tool.name);
    for (const tool of toolsAdded) current.set(tool.name, tool);
  }
  return [...current.values()];
}

export const getDeclaredTools = (messages: Message[]): Tool[] =>
  getCurrentTools(messages.map(({ role, toolsAdded }) => ({ role, toolsAdded })));

export function getCurrentSystemMessage(messages: Message[]): Message | undefined {
  const amendments = messages.filter(isSystem);
  if (amendments.length === 0) return undefined;
  const sections = new Map<string, string>();
  for (const [name, text] of amendments.flatMap((message) => Object.entries(message.sections ?? {}))) {
    if (text === null) sections.delete(name);
    else sections.set(name, text);
  }
  const tools = getCurrentTools(amendments);
  return {
    role: "system",
    content: paragraphs(amendments.map((message) => contentText(message.content))),
    ...(sections.size > 0 && { sections: Object.fromEntries(sections) }),
    ...(tools.length > 0 && { toolsAdded: tools }),
    timestamp: amendments[0].timestamp ?? 0,
  };
}

export const getCurrentSystemPrompt = (messages: Message[]): string =>
  getSystemMessageText(getCurrentSystemMessage(messages) ?? { role: "system" });

export const collapseSystemMessages = ({ messages }: Context): Context =>
  ledBy(
    getCurrentSystemMessage(messages),
    messages.filter((message) => !isSystem(message)),
  );

export const resolveTranscript = (context: Context, keepsAmendments?: boolean): Context =>
  keepsAmendments ? context : collapseSystemMessages(context);

export const toToolDeclaration = ({ name, description, parameters, constrainedSampling }: Tool): Tool => ({
  name,
  description,
  parameters: JSON.parse(JSON.stringify(parameters)),
  ...(constrainedSampling !== undefined && { constrainedSampling }),
});

export const declarationsEqual = (a: Tool, b: Tool): boolean =>
  JSON.stringify(toToolDeclaration(a)) === JSON.stringify(toToolDeclaration(b));

export function getToolStateChanges(previous: Tool[], current: Tool[]): Pick<Message, "toolsAdded" | "toolsRemoved"> {
  const notIn = (tools: Tool[]) => (tool: Tool) =>
    !tools.some((other) => other.name === tool.name && declarationsEqual(other, tool));
  return {
    toolsAdded: current.filter(notIn(previous)).map(toToolDeclaration),
    toolsRemoved: previous.filter(notIn(current)).map(({ name }) => ({ name })),
  };
}
