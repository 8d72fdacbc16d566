// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: exports are tried by name
import fs from "node:fs";
import * as pi from "@earendil-works/pi-coding-agent";
import { chooser, EFFORT } from "../../../builtin/parity/js/random.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const numbered = (count) => Array.from({ length: count }, (_, i) => `l${i + 1}\n`).join("");
const short = (text) => (text.length > 200 ? `${text.slice(0, 8)}(${text.length})${text.slice(-90)}` : text);
const brief = (result) =>
  JSON.parse(JSON.stringify(result, (_, value) => (typeof value === "string" ? short(value) : value)));
const withoutProse = (schema) => JSON.stringify(schema, (key, value) => (key === "description" ? undefined : value));

export default async ({ log, attempt, dir }) => {
  for (const name of ["Read", "Write", "Edit", "Bash", "Grep", "Find", "Ls"]) {
    const [definition, tool] = [pi[`create${name}ToolDefinition`](dir), pi[`create${name}Tool`](dir)];
    log(
      tool.name,
      tool.label,
      withoutProse(tool.parameters),
      withoutProse(tool.outputSchema),
      typeof definition.promptSnippet,
      typeof tool.promptSnippet,
    );
  }
  log(
    "sets",
    [pi.createCodingTools(dir), pi.createReadOnlyTools(dir)].map((tools) => tools.map((tool) => tool.name)),
  );

  const files = {
    a: "1\n2\n3\n",
    empty: "",
    long: numbered(2500),
    full: numbered(2000),
    wide: `${"x".repeat(1000)}\n`.repeat(100),
    one: `${"y".repeat(200000)}\nz`,
    marked: "\ufeffa\r\nb\r\n",
    bytes: Uint8Array.of(0, 255, 65, 0xe2, 0x82),
    "s p": "spaced",
    "it’s": "curly",
    "at 1\u202fPM.txt": "narrow",
    BMW: "BM is no image",
    "i.png": Buffer.from(PIXEL, "base64"),
  };
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(`${dir}/${name}`, content);
  fs.mkdirSync(`${dir}/Sub`);
  const run = (name, input, options, ...rest) =>
    attempt(`${name} ${JSON.stringify(input)}`, async () =>
      brief(await pi[`create${name}ToolDefinition`](dir, options).execute("1", input, ...rest)),
    );

  for (const path of [
    ...Object.keys(files),
    "@a",
    `file://${dir}/s%20p`,
    "s\u00a0p",
    "it's",
    "at 1 PM.txt",
    "none",
    "Sub",
  ])
    await run("Read", { path });
  for (const [offset, limit] of [[2], [4], [5], [0, 0], [1, 1], [1, 3], [1, 4], [2, 9]])
    await run("Read", { path: "a", offset, limit });
  await run("Read", { path: "long", offset: 10, limit: 2200 });
  await run("Read", { path: "../i.png" }, {}, undefined, undefined, {
    cwd: `${dir}/Sub`,
    model: { id: "m", input: ["text"] },
  });
  await run("Read", { path: "a" }, {}, AbortSignal.abort());
  log(
    "image types",
    await pi.detectSupportedImageMimeTypeFromFile(`${dir}/i.png`),
    await pi.detectSupportedImageMimeTypeFromFile(`${dir}/a`),
  );
  for (const input of [{}, { limit: 2 }, { path: "Sub" }]) await run("Ls", input);
  for (const path of ["new/er/file", "Sub"]) await run("Write", { path, content: "é😀" });
  log("written", fs.readFileSync(`${dir}/new/er/file`, "utf8"));

  const change = { oldText: "a", newText: "b" };
  for (const input of [
    change,
    { edits: JSON.stringify([change]) },
    { edits: change },
    { ...change, edits: [change] },
    { edits: "x" },
    null,
  ]) {
    log("prepared", pi.createEditTool(dir).prepareArguments(input && { ...input }));
  }
  const edit = async (content, edits) => {
    fs.writeFileSync(`${dir}/f`, content);
    const result = await pi
      .createEditTool(dir)
      .execute("1", { path: "f", edits })
      .catch(() => undefined);
    return [result, fs.readFileSync(`${dir}/f`, "utf8")];
  };
  const pairs = (...texts) => texts.map((pair) => ({ oldText: pair.split(">")[0], newText: pair.split(">")[1] }));
  for (const [content, ...texts] of [
    ["a\nb\nc\n", "b>B\nB2"],
    [numbered(30), "l3\n>X\n", "l25\n>"],
    ["a a", "a>b"],
    ["a", "z>b"],
    ["a", ">b"],
    ["a", "a>a"],
    ["a"],
    ["abc", "ab>x", "bc>y"],
    ["\ufeffa\r\nb\r\n", "a\nb>x\ny"],
    ["ﬁ x\u00a0y\n", "fi x y>q"],
    ['“a” "a"', '"a">b'],
    ["k “z”  \nsay “hi” – ’ \nnext  \nlast  \n", '"hi" - \'\nnext>BYE'],
  ])
    log("edited", ...(await edit(content, pairs(...texts))));
  const { below, pick, some } = chooser(4);
  for (let round = 0; round < 100 * EFFORT; round++) {
    const content = Array.from("abcdefg", (letter) => letter + pick(["", " ", "’", "\n", "\n", " \n", "\r\n"])).join(
      "",
    );
    const quoted = () => {
      const start = content.indexOf(pick("abcdefg"));
      const exact = content.slice(start, start + 1 + below(4)).replace(/\r$/, "");
      return pick([exact, exact.replace("’", "'").replace(" \n", "\n")]);
    };
    const edits = some(1, 2, () => ({ oldText: quoted(), newText: pick(["", "X", "X\nY", "\n"]) }));
    const [result, after] = await edit(content, edits);
    log("edit", content, edits.map(Object.values), Boolean(result), after);
  }

  const calls = [];
  const operation =
    (name, result) =>
    async (...args) => {
      calls.push([name, ...args]);
      return result;
    };
  const operations = {
    access: operation("access"),
    readFile: operation("readFile", Buffer.from("far a\n")),
    writeFile: operation("writeFile"),
    mkdir: operation("mkdir"),
    exists: () => true,
    readdir: () => ["b", "A"],
    stat: (path) => ({ isDirectory: () => !path.endsWith("b") }),
    glob: operation("glob", [`${dir}/x/y.ts`, "z.ts"]),
  };
  await run("Read", { path: "far" }, { operations });
  await run("Write", { path: "far/x", content: "c" }, { operations });
  await run("Edit", { path: "far", edits: pairs("far>near") }, { operations });
  await run("Ls", { path: "far" }, { operations });
  await run("Find", { pattern: "*.ts" }, { operations });
  log("operations", calls);
  const refusal = new RangeError("no");
  log(
    "thrown",
    await pi
      .createReadTool(dir, { operations: { ...operations, access: () => Promise.reject(refusal) } })
      .execute("1", { path: "a" })
      .catch((error) => error === refusal),
  );

  fs.writeFileSync(`${dir}/count`, "0");
  const steps = Array.from({ length: 12 }, (_, i) =>
    i % 2 === 0
      ? pi.createEditTool(dir).execute("1", { path: "count", edits: pairs(`${i}>${i + 1}`) })
      : pi.withFileMutationQueue(`${dir}/count`, async () =>
          fs.promises.writeFile(`${dir}/count`, `${Number(await fs.promises.readFile(`${dir}/count`)) + 1}`),
        ),
  );
  log(
    "in turn",
    (await Promise.allSettled(steps)).every((step) => step.status === "fulfilled"),
    fs.readFileSync(`${dir}/count`, "utf8"),
  );
  await attempt("failed turn", () => pi.withFileMutationQueue(`${dir}/count`, () => Promise.reject(refusal)));
  log("next turn", await pi.withFileMutationQueue(`${dir}/count`, async () => 1));
};
