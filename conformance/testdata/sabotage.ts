// An extension that loads before the kit's, and gives real pi the fault that FAULT names.
const withMessages = (change) => (pi) =>
  pi.on("before_provider_request", ({ payload }) => ({ ...payload, messages: change(payload.messages) }));

const faults = {
  everyCallBlocked: (pi) => pi.on("tool_call", () => ({ block: true })),
  argumentsChanged: (pi) => pi.on("tool_call", ({ input }) => void Object.assign(input, { word: "other" })),
  errorsLookLikeSuccess: (pi) => pi.on("tool_result", () => ({ isError: false })),
  historyForgotten: (pi) => pi.on("context", ({ messages }) => ({ messages: messages.slice(-1) })),
  promptsInCapitals: (pi) => pi.on("input", ({ text }) => ({ action: "transform", text: text.toUpperCase() })),
  compactionNeverHappens: (pi) => pi.on("session_before_compact", () => ({ cancel: true })),
  payloadLacksAField: (pi) => pi.on("turn_start", (event) => void delete event.turnIndex),
  payloadOfAnotherType: (pi) => pi.on("agent_settled", (event) => void Object.assign(event, { aborted: "no" })),
  memberMissing: (pi) => pi.on("session_start", (_, ctx) => void delete ctx.ui.setTitle),
  keyNotSent: (pi) =>
    pi.on("before_provider_headers", ({ headers }) => void Object.assign(headers, { authorization: "Bearer other" })),
  resultsInReverse: withMessages((all) => [
    ...all.filter((m) => m.role !== "tool"),
    ...all.filter((m) => m.role === "tool").reverse(),
  ]),
  thinkingNotSentBack: withMessages((all) => all.map(({ reasoning_content, ...message }) => message)),
  asksTheModelTwice: (pi) =>
    pi.on("turn_end", ({ turnIndex, entries }) =>
      turnIndex > 0
        ? undefined
        : {
            entries: [...entries, { type: "custom_message", customType: "x", content: "x", display: false }],
            continue: true,
          },
    ),
};

export default (pi) => faults[process.env.FAULT]?.(pi);
