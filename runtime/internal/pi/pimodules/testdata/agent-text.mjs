// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: exports are tried by name
import * as pi from "@earendil-works/pi-coding-agent";
import { chooser, EFFORT } from "../../../builtin/parity/js/random.mjs";

const documents = [
  "x\r\n y ",
  "---\na: 1\nb: [x, yes, 010, 0x1f, 0o7, 1e3, -.5, .inf, ~, True, 2020-01-01, 1_000, '1', \"a\\tb\"]\n---\n\n body \n",
  "\ufeff---\r\na: b\r\n---\r\nB",
  "---\n---\nB",
  "---\n# nothing\n---\nB",
  "---\na: 1",
  "---\na: [\n---\n",
  "---\na: 1\na: 2\n---",
  "---\na: b: c\n---",
  "---\na: *none\n---",
  "---\ntext\n---\nB",
  "---\na: |\n  x\n  y\nb: >-\n  p\n  q\n\n  r\nc: one\n  two # why\nd:\n---\nB\n---\nC",
  "---\nz: &x {k: [1, {m: n}]}\ny: *x\n2: !!str 5\ntools: read, grep\nurl: http://a/b#c\nlist:\n- a: 1\n  b: it's\n-\n---",
  "--- \n__proto__: {a: 1}\n--- \nB",
  " ---\na: 1\n---",
];

export default async ({ log }) => {
  for (const name of "CONFIG_DIR_NAME CURRENT_SESSION_VERSION DEFAULT_MAX_BYTES DEFAULT_MAX_LINES SHELL_COMMAND_ENV_VAR VIRTUAL_MODEL_STATE_ENTRY".split(
    " ",
  )) {
    log(name, pi[name]);
  }
  for (const source of documents) {
    const parsed = async () => [pi.parseFrontmatter(source), pi.stripFrontmatter(source)];
    log(JSON.stringify(source), await parsed().catch(() => "throws"));
  }
  log("sizes", [0, 1023, 1024, 1280, 1536, 1048575, 1048576, 5e9].map(pi.formatSize));
  log("lines", pi.truncateLine("ab😀c", 3), pi.truncateLine("abc", 3), pi.truncateLine("x".repeat(501)).text.length);
  log("defaults", pi.truncateHead("a"), pi.truncateTail("a\nb", { maxLines: Infinity, maxBytes: 1 }));
  log(
    "ranges",
    [[1, 2], [undefined, 5], [3], [], [null, null], ["2", "3"], ["x", 1]].map((range) =>
      pi.formatReadLineRange(...range),
    ),
  );
  const skill = '<skill name="a" location="b">\nc\n</skill>';
  log("skills", [skill, `${skill}\n\n hi `, `${skill}\nhi`, "hi"].map(pi.parseSkillBlock));
  log(
    "languages",
    "a.ts A.TSX a.b.py a.yml a.h a.go Makefile a/Makefile a.txt a".split(" ").map(pi.getLanguageFromPath),
  );
  log(
    "source",
    pi.createSyntheticSourceInfo("p", { source: "s" }),
    pi.createSyntheticSourceInfo("p", { source: "s", scope: "user" }),
  );
  log(
    "defined",
    pi.defineTool(documents) === documents,
    pi.isToolCallEventType("a", { toolName: "a" }),
    pi.isToolCallEventType("a", {}),
  );
  const guards = ["Bash", "Edit", "Find", "Grep", "Ls", "PowerShell", "Read", "Write"];
  for (const tool of guards)
    log(
      tool,
      guards.filter((other) => pi[`is${tool}ToolResult`]({ toolName: other.toLowerCase() })),
    );

  const [bus, heard] = [pi.createEventBus(), []];
  const off = bus.on("a", (data) => heard.push(data));
  bus.on("b", (data) => heard.push(-data));
  for (const step of [() => {}, off, bus.clear]) {
    step();
    bus.emit("a", 1);
    bus.emit("b", 2);
  }
  log("bus", heard);

  const home = (await import("node:os")).homedir();
  for (const chosen of ["", "~/agent", "/agent"]) {
    process.env.PI_CODING_AGENT_DIR = chosen;
    log("agent folder", pi.getAgentDir().replace(home, "HOME"));
  }

  const { below, pick, some } = chooser(50);
  for (let round = 0; round < 150 * EFFORT; round++) {
    const [text, limits] = [
      some(0, 9, () => pick(["a", "bc", "é", "😀", "\n", "\n"])).join(""),
      { maxLines: 1 + below(4), maxBytes: 1 + below(12) },
    ];
    log(
      "cut",
      text,
      limits,
      Object.values(pi.truncateHead(text, limits)),
      Object.values(pi.truncateTail(text, limits)),
    );
  }
  // Lines are distinct, so that there is only one shortest diff.
  for (let round = 0; round < 30 * EFFORT; round++) {
    const lines = Array.from({ length: below(25) }, (_, i) => `l${i}`);
    const before = lines.join("\n") + pick(["", "\n"]);
    const after =
      lines.flatMap((line) => (below(8) > 0 ? [line] : pick([[], [`${line}!`], [line, `${line}+`]]))).join("\n") +
      pick(["", "\n"]);
    const context = pick([undefined, 1, 2]);
    log("diff", pi.generateDiffString(before, after, context), pi.generateUnifiedPatch("f", before, after, context));
  }
};
