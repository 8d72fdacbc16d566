import { once } from "node:events";
import readline, { createInterface } from "node:readline";
import * as promises from "node:readline/promises";
import { PassThrough, Readable } from "node:stream";
import { seeded } from "./random.js";

export default async ({ log, attempt }) => {
  const { below, text } = seeded(8);
  for (let round = 0; round < 25; round++) {
    const bytes = Buffer.from(text(14, ["a", "é", "😀", "\n", "\r\n", "\r", "\u2028"]));
    const pieces = [];
    for (let at = 0; at < bytes.length; at += pieces.at(-1).length) pieces.push(bytes.subarray(at, at + 1 + below(4)));
    const lines = [];
    for await (const line of createInterface({ input: Readable.from(pieces), crlfDelay: Infinity })) lines.push(line);
    log("lines", `${bytes}`, lines);
  }
  let count = 0;
  for await (const _ of createInterface(Readable.from(["x\n".repeat(3000), "y\n".repeat(3000)]))) count++;
  log("many", count);

  const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
  const asking = promises.createInterface({ input, output, prompt: "$ " });
  for (const name of ["line", "pause", "close"]) asking.on(name, (...args) => log(name, args));
  setImmediate(() => input.write("answer\nunasked\n"));
  log("question", await asking.question("name? "), asking.getPrompt());
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await attempt("aborted", () => asking.question("again? ", { signal: controller.signal }));
  asking.write("typed\n");
  asking.prompt();
  input.end("unfinished");
  await once(asking, "close");
  await attempt("closed", () => asking.question("late? "));
  readline.cursorTo(output, 1, 2);
  readline.cursorTo(output, 0);
  readline.moveCursor(output, -2, 3);
  readline.clearLine(output, 0);
  await new promises.Readline(output).clearLine(1).rollback().clearScreenDown().commit();
  log("output", output.read());

  const failing = new PassThrough();
  setImmediate(() => failing.destroy(new RangeError("r")));
  await attempt("input fails", () => createInterface(failing)[Symbol.asyncIterator]().next());

  const keyboard = new PassThrough();
  readline.emitKeypressEvents(keyboard);
  keyboard.on("keypress", (character, key) => log("key", character, key));
  await once(keyboard.end("aZ?\r\x03\x1b[A\x1b[1;5C\x1b[3~\x1bOP\x1bx"), "end");
};
