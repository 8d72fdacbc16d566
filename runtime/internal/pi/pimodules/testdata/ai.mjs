// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: exports are tried by name
import * as ai from "@earendil-works/pi-ai/compat";
import { calculateCost } from "@earendil-works/pi-ai/models";

const text = (value) => ({ type: "text", text: value });
const tool = (name, description = "d") => ({ name, description, parameters: { type: "object" }, label: "l" });
const transcript = [
  { role: "system", content: "base", sections: { a: "A", b: "B" }, toolsAdded: [tool("x"), tool("y")], timestamp: 5 },
  { role: "user", content: "hi" },
  {
    role: "system",
    content: [text("m"), text("n")],
    sections: { a: null, c: "C", b: "D" },
    toolsRemoved: [{ name: "x" }],
    toolsAdded: [tool("x", "e")],
  },
];

async function drain(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}

export default async ({ log, attempt }) => {
  log(
    "constants",
    Object.keys(ai)
      .filter((name) => /^(ANTHROPIC|CACHE|DEFAULT)_/.test(name))
      .sort()
      .map((name) => [name, ai[name]]),
  );
  log("enum", ai.StringEnum(["a"], { description: "d", default: "a", other: 1 }), ai.StringEnum(["a", "b"]));

  for (const messages of [transcript, transcript.slice(1), transcript.slice(1, 2)]) {
    for (const name of "getCurrentSystemMessage getCurrentSystemPrompt getCurrentTools getDeclaredTools getInitialSystemMessage withoutInitialSystemMessage".split(
      " ",
    )) {
      log(name, ai[name](messages));
    }
    log(
      "collapsed",
      ai.collapseSystemMessages({ messages }),
      ai.resolveTranscript({ messages }, true).messages.length,
      ai.resolveTranscript({ messages }).messages.length,
    );
  }
  log(
    "initial",
    ai.createInitialSystemMessage("", []),
    ai.createInitialSystemMessage("", [tool("x")]),
    ai.normalizeContext({ systemPrompt: "p", messages: [] }),
  );
  log(
    "text",
    ai.contentText("a"),
    ai.contentText([text("a"), { type: "image" }, text("b")], "+"),
    ai.getSystemMessageText(transcript[2]),
  );
  log(
    "declarations",
    ai.toToolDeclaration({ ...tool("x"), constrainedSampling: false }),
    ai.declarationsEqual(tool("x"), { ...tool("x"), label: "" }),
  );
  log("changes", ai.getToolStateChanges([tool("x"), tool("y"), tool("z")], [tool("x", "e"), tool("y")]));

  for (const model of [
    {},
    { reasoning: true },
    { reasoning: true, thinkingLevelMap: { off: null, low: null, xhigh: "x" } },
    { reasoning: true, thinkingLevelMap: { max: "x" } },
  ]) {
    log(
      "levels",
      ai.getSupportedThinkingLevels(model),
      ["off", "low", "xhigh", "max", "odd"].map((level) => ai.clampThinkingLevel(model, level)),
    );
  }
  const rates = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
  const chat = {
    id: "m",
    provider: "p",
    api: "own",
    cost: { ...rates, tiers: [{ ...rates, input: 6, inputTokensAbove: 1000 }] },
  };
  for (const input of [700, 701])
    log(
      "cost",
      calculateCost(chat, { input, output: 50, cacheRead: 100, cacheWrite: 200, cacheWrite1h: 50, cost: {} }),
    );
  for (const other of [
    { ...chat, type: "chat" },
    { ...chat, type: "image" },
    { ...chat, id: "n" },
  ]) {
    log(
      "model",
      ai.modelsAreEqual(chat, other),
      ai.modelsAreEqual(other),
      ai.getModelType(other),
      ai.isModelType(other, "chat"),
      ai.hasApi(other, "own"),
    );
  }

  const numbers = new ai.EventStream(
    (n) => n === 3,
    (n) => -n,
  );
  numbers.push(1);
  const reading = drain(numbers);
  for (const n of [2, 3, 4]) await Promise.resolve(n).then(() => numbers.push(n));
  numbers.end(9);
  log("stream", await reading, await numbers.result(), await drain(numbers));
  const answering = (method) => (_, context, options) => {
    const events = ai.createAssistantMessageEventStream();
    events.push({ type: "done", message: { method, context, options, timestamp: 0 } });
    return events;
  };
  ai.registerApiProvider({ api: "own", stream: answering("stream"), streamSimple: answering("simple") }, "test");
  log(
    "own provider",
    await ai.complete(chat, { systemPrompt: "p", messages: [] }, { apiKey: "k" }),
    await ai.completeSimple(chat, { messages: [] }, { apiKey: "k" }),
  );
  log(
    "registered",
    ai.getApiProvider("own").api,
    ai.getApiProviders().at(-1).api,
    ai.unregisterApiProviders("test"),
    ai.getApiProvider("own"),
  );
  const timed = new ai.AssistantMessageEventStream();
  timed.end({ timestamp: Date.now() });
  log("timed", typeof (await timed.result()).durationMs, await drain(timed));

  const whole = '{"a": [1.5, -2e3, true, null, {}], "b\\n": "x\\\\\\"\\u00e9y", "c": {"d": [[false]]}}';
  const growing = new ai.ToolCallArgumentsStream();
  log(
    "pieces",
    ...Array.from(whole, (character) => JSON.stringify(growing.append(character)).replaceAll('"', "'")).filter(
      (now, i, all) => now !== all[i - 1],
    ),
  );
  log("finished", growing.text === whole, growing.finish(), growing.replace(`${whole} `), growing.replace('{"z": "'));
  log(
    "partial",
    [undefined, "", '{"a":"b', '{"a":[1,2', '{"a":tr', '{"a":1,"b', '{"a":', "[1,", "x", '{"a":"\\u00', "3"].map(
      (json) => ai.parseStreamingJson(json),
    ),
  );
  log("repaired", ai.repairJson('{\n"a":"x\ny\\q\\"\\u12"}'), ai.parseJsonWithRepair('["\t\\d"]'));
  for (const json of [undefined, " ", "[1]", '{"a":', '{"a":"x\ny"}']) {
    const parsed = ai.parseToolCallArguments(json);
    log("arguments", parsed.arguments, parsed.argumentsError?.split("\n").slice(1));
  }
  const counted = { name: "t", parameters: { type: "object", required: ["n"], properties: { n: { type: "number" } } } };
  for (const call of [
    { name: "t", arguments: { n: "1" } },
    { name: "t", arguments: {} },
    { name: "u", arguments: {} },
  ]) {
    await attempt("validated", () => ai.validateToolCall([counted], call));
  }

  const ids = Array.from({ length: 50 }, () => ai.uuidv7());
  const form = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
  log(
    "uuids",
    ids.every((id, i) => form.test(id) && id > (ids[i - 1] ?? "")),
    ai.uuidv7(0x123456789abc).slice(0, 15),
  );
  await attempt("uuid of no time", () => ai.uuidv7(-1));

  const released = [];
  const forget = ai.registerSessionResourceCleanup(() => JSON.parse("{"));
  ai.registerSessionResourceCleanup((id) => released.push(id));
  await attempt("cleanup", () => ai.cleanupSessionResources("a"));
  log("released", forget(), ai.cleanupSessionResources("b"), released);
};
