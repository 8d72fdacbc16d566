// Where a compaction may divide a branch.
import { type Entry, sessionEntryToContextMessages } from "./entries.ts";
import { estimateTokens } from "./messages.ts";

type Cut = { firstKeptEntryIndex: number; turnStartIndex: number; isSplitTurn: boolean };

const openers = ["user", "bashExecution", "custom", "branchSummary", "compactionSummary"];

const speaksAs = (entry: Entry, roles: string[]): boolean =>
  entry.type !== "compaction" && sessionEntryToContextMessages(entry).some(({ role }) => roles.includes(role));

export const findTurnStartIndex = (entries: Entry[], index: number, start: number): number =>
  entries.findLastIndex((entry, i) => i >= start && i <= index && speaksAs(entry, openers));

/** Keeps about the last `tokens` of entries[start:end], and never parts a tool's result from its call. */
export function findCutPoint(entries: Entry[], start: number, end: number, tokens: number): Cut {
  const allowed = [...entries.keys()].slice(start, end).filter((i) => speaksAs(entries[i], [...openers, "assistant"]));
  if (allowed.length === 0) return { firstKeptEntryIndex: start, turnStartIndex: -1, isSplitTurn: false };

  let [reach, counted] = [end, 0];
  while (reach > start && counted < Math.max(tokens, 1)) {
    for (const message of sessionEntryToContextMessages(entries[--reach])) counted += estimateTokens(message);
  }
  let first = allowed.find((i) => i >= reach) ?? allowed[allowed.length - 1];
  // What says nothing, such as a change of model, stays with the message after it.
  while (first > start && sessionEntryToContextMessages(entries[first - 1]).length === 0) first--;

  const turnStartIndex = speaksAs(entries[first], openers) ? -1 : findTurnStartIndex(entries, first, start);
  return { firstKeptEntryIndex: first, turnStartIndex, isSplitTurn: turnStartIndex >= 0 };
}
