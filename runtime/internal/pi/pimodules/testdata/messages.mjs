import * as pi from "@earendil-works/pi-coding-agent";

const text = (value) => ({ type: "text", text: value });
const image = { type: "image", data: "AA", mimeType: "image/png" };
const shell = (fields) => ({ role: "bashExecution", command: "ls", output: "o", exitCode: 0, timestamp: 1, ...fields });
const usage = { input: 1, output: 2, cacheRead: 3, cacheWrite: 4, totalTokens: 0 };
const calls = [
  { type: "toolCall", name: "read", arguments: { path: "x", n: [1] } },
  { type: "toolCall", name: "ls", arguments: {} },
];
const answer = {
  role: "assistant",
  content: [{ type: "thinking", thinking: "think" }, text("a"), text("b"), ...calls],
  provider: "p",
  model: "m",
  usage,
};

const messages = [
  {
    role: "system",
    content: "be brief",
    sections: { a: "more" },
    toolsAdded: [{ name: "t", description: "d", parameters: {} }],
  },
  { role: "user", content: "hi", timestamp: 1 },
  { role: "user", content: [text("a"), image, text("b")] },
  answer,
  { role: "toolResult", content: [text("r"), image, text("s")] },
  shell(),
  shell({ output: "", exitCode: 2 }),
  shell({ cancelled: true, exitCode: 1, truncated: true, fullOutputPath: "/f" }),
  shell({ truncated: true }),
  shell({ excludeFromContext: true }),
  { role: "custom", customType: "c", content: "cc", timestamp: 1 },
  { role: "branchSummary", summary: "s", timestamp: 1 },
  { role: "compactionSummary", summary: "s", timestamp: 1 },
  { role: "odd" },
  { role: "user", content: "" },
];

const entries = [
  { type: "message", message: messages[0] },
  { type: "message", message: messages[1] },
  { type: "thinking_level_change", thinkingLevel: "low" },
  { type: "message", message: { role: "system", content: "later" } },
  { type: "custom_message", customType: "c", content: "x", display: true },
  { type: "branch_summary", summary: "b", fromId: "0" },
  { type: "message", message: { ...answer, content: [] } },
  {
    type: "compaction",
    summary: "S",
    firstKeptEntryId: "2",
    tokensBefore: 5,
    systemMessage: { role: "system", content: "at" },
  },
  { type: "context_edit", targetId: "4", replacement: { content: "new" } },
  { type: "context_edit", targetId: "6", replacement: { content: "new" } },
  { type: "context_edit", targetId: "5", replacement: null },
  { type: "model_change", provider: "q", modelId: "n" },
  { type: "compaction", summary: "T", firstKeptEntryId: "6", tokensBefore: 6 },
  { type: "custom", customType: "c", parentId: "1" },
].map((entry, i) => ({ id: `${i}`, parentId: i > 0 ? `${i - 1}` : null, timestamp: "2020-01-01T00:00:00Z", ...entry }));

export default ({ log }) => {
  for (const message of messages) {
    // The sentence that introduces a summary is each host's own.
    const converted = JSON.stringify(pi.convertToLlm([message])).replace(/"[^"]+<summary>/, '"<summary>');
    log(message.role, JSON.parse(converted), pi.serializeConversation([message]), pi.estimateTokens(message));
  }
  log("conversation", pi.serializeConversation(messages.slice(0, 5)));
  for (const tail of ["end", "😀end"])
    log(
      "long result",
      pi.serializeConversation([{ role: "toolResult", content: [text("x".repeat(1999) + tail)] }]).slice(2010),
    );
  const settings = pi.DEFAULT_COMPACTION_SETTINGS;
  log(
    "compaction",
    settings,
    pi.shouldCompact(1, 16385, settings),
    pi.shouldCompact(2, 16385, settings),
    pi.shouldCompact(9, 1, { ...settings, enabled: false }),
  );
  log("tokens", pi.calculateContextTokens(usage), pi.calculateContextTokens({ ...usage, totalTokens: 7 }));
  for (const leaf of [undefined, null, "unknown", "6", "7", "11", "12"]) {
    log(
      `leaf ${leaf}`,
      pi.buildContextEntries(entries, leaf).map((entry) => entry.id),
      pi.buildSessionContext(entries, leaf),
    );
  }
  log(
    "projection",
    pi
      .buildSessionProjection(entries, "11")
      .entries.map(({ sourceEntry, messages }) => [sourceEntry.id, messages.length]),
  );
  log(
    "each",
    entries.map((entry) => pi.sessionEntryToContextMessages(entry).map((message) => message.role)),
  );
  const projected = pi.buildSessionProjection(entries, "11");
  log(
    "same objects",
    projected.entries.map(({ sourceEntry, messages }) => [
      entries.indexOf(sourceEntry),
      messages[0] === sourceEntry.message,
    ]),
  );
  for (const role of ["system", "user", "assistant", "toolResult", "bashExecution"]) {
    log("no content", pi.sessionEntryToContextMessages({ type: "message", message: { role, content: null } }));
  }
  const failed = { type: "message", message: { ...answer, usage: { ...usage, input: 9 }, stopReason: "error" } };
  log(
    "latest",
    pi.getLatestCompactionEntry(entries).id,
    pi.getLatestCompactionEntry([]),
    pi.getLastAssistantUsage([...entries, failed]),
  );
  log("parsed", pi.parseSessionEntries('{"a":1}\n\nx\n{"b":2}\r\n'));
};
