import { findCutPoint, findTurnStartIndex } from "@earendil-works/pi-coding-agent";

const said = (role, length) => ({
  type: "message",
  message: { role, content: [{ type: "text", text: "x".repeat(length) }] },
});
const entries = [
  { type: "model_change" },
  said("user", 40),
  said("assistant", 8),
  said("toolResult", 80),
  { type: "label" },
  said("assistant", 0),
  { type: "compaction", summary: "so far" },
  { type: "custom" },
  { type: "custom_message", content: "a note" },
  { type: "branch_summary", summary: "elsewhere" },
  said("assistant", 20),
  said("toolResult", 40),
].map((entry, i) => ({ id: `${i}`, timestamp: "2025-01-01T00:00:00Z", ...entry }));

export default ({ log }) => {
  for (let start = 0; start < entries.length; start++) {
    log(`turns from ${start}`, [...entries.keys()].map((index) => findTurnStartIndex(entries, index, start)).join());
    for (let end = start; end <= entries.length; end += 2) {
      const cuts = [0, 5, 12, 18, 25, 42, 1000].map((tokens) =>
        Object.values(findCutPoint(entries, start, end, tokens)),
      );
      log(`${start} to ${end}`, cuts.join(" "));
    }
  }
};
