// What a model sees of a session's tree of entries.
import type { Content, Message, Usage } from "../types.ts";
import { calculateContextTokens } from "./messages.ts";

export type Entry = {
  type: string;
  id: string;
  parentId: string | null;
  timestamp: string;
  message?: Message;
  systemMessage?: Message;
  summary?: string;
  content?: Content;
  replacement?: { content: Content } | null;
  [field: string]: unknown;
};
type Projection = {
  entries: { sourceEntry: Entry; messages: Message[] }[];
  messages: Message[];
  thinkingLevel: unknown;
  model: object | null;
};

/** Reads JSON lines, and passes over those that are damaged. */
export function parseSessionEntries(content: string): unknown[] {
  return content.split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line.trim())];
    } catch {
      return [];
    }
  });
}

export const getLatestCompactionEntry = (entries: Entry[]): Entry | null =>
  entries.findLast((entry) => entry.type === "compaction") ?? null;

export function getLastAssistantUsage(entries: Entry[]): Usage | undefined {
  const counts = ({ role, stopReason, usage }: Message) =>
    role === "assistant" && stopReason !== "aborted" && stopReason !== "error" && usage && calculateContextTokens(usage) > 0;
  return entries.findLast(({ message }) => message && counts(message))?.message?.usage;
}

export function sessionEntryToContextMessages(entry: Entry): Message[] {
  const { summary, message, systemMessage } = entry;
  const timestamp = new Date(entry.timestamp).getTime();
  switch (entry.type) {
    case "message":
      return message ? [message] : [];
    case "custom_message": {
      const { customType, content = [], display, details } = entry;
      return [{ role: "custom", customType, content, display, details, timestamp }];
    }
    case "branch_summary":
      return summary ? [{ role: "branchSummary", summary, fromId: entry.fromId, timestamp }] : [];
    case "compaction":
      return [
        ...(systemMessage ? [systemMessage] : []),
        { role: "compactionSummary", summary, tokensBefore: entry.tokensBefore, timestamp },
      ];
    default:
      return [];
  }
}

/** The entries from the root to a leaf, by default the last. Null is the place before the root. */
function branchTo(entries: Entry[], leafId?: string | null, byId = new Map(entries.map((entry) => [entry.id, entry]))): Entry[] {
  const branch = new Set<Entry>();
  let entry = leafId === null ? undefined : (byId.get(leafId ?? "") ?? entries.at(-1));
  for (; entry && !branch.has(entry); entry = byId.get(entry.parentId ?? "")) branch.add(entry);
  return [...branch].reverse();
}

/** The latest compaction stands for all before the entries that it kept, and for every system message up to itself. */
function sinceCompaction(branch: Entry[]): Entry[] {
  const compaction = getLatestCompactionEntry(branch);
  if (!compaction) return branch;
  const at = branch.indexOf(compaction);
  const firstKept = branch.findIndex((entry) => entry.id === compaction.firstKeptEntryId);
  const kept = branch.slice(firstKept < 0 ? at : firstKept, at).filter((entry) => entry.message?.role !== "system");
  return [compaction, ...kept, ...branch.slice(at + 1)];
}

export const buildContextEntries = (...place: Parameters<typeof branchTo>): Entry[] => sinceCompaction(branchTo(...place));

function edited(message: Message, { content }: { content: Content }): Message {
  if (!["user", "assistant", "toolResult", "custom"].includes(message.role)) return message;
  const needsBlocks = typeof content === "string" && (message.role === "assistant" || message.role === "toolResult");
  return { ...message, content: needsBlocks ? [{ type: "text", text: content }] : content };
}

export function buildSessionProjection(...place: Parameters<typeof branchTo>): Projection {
  const branch = branchTo(...place);
  const visible = sinceCompaction(branch);
  const edits = new Map(visible.filter((entry) => entry.type === "context_edit").map((edit) => [edit.targetId, edit.replacement]));
  const entries = visible.map((sourceEntry, i) => {
    const edit = edits.get(sourceEntry.id);
    const messages = edit === null || (sourceEntry.type === "compaction" && i > 0) ? [] : sessionEntryToContextMessages(sourceEntry);
    return { sourceEntry, messages: edit ? messages.map((message) => edited(message, edit)) : messages };
  });
  const last = branch.findLast((entry) => entry.type === "model_change" || entry.message?.role === "assistant");
  return {
    entries,
    messages: entries.flatMap((entry) => entry.messages),
    thinkingLevel: branch.findLast((entry) => entry.type === "thinking_level_change")?.thinkingLevel ?? "off",
    model: last ? { provider: (last.message ?? last).provider, modelId: last.message?.model ?? last.modelId } : null,
  };
}

export function buildSessionContext(...place: Parameters<typeof branchTo>): Omit<Projection, "entries"> {
  const { entries: _, ...context } = buildSessionProjection(...place);
  return context;
}
