// Usage: node reference.mjs ENTRY. Runs a main.mjs on Node, and any other extension on the pi in PIKIT_PI.
import { pathToFileURL } from "node:url";

const [entry] = process.argv.slice(2);
globalThis.log = (...values) => console.log(JSON.stringify(values));
if (entry.endsWith("main.mjs")) {
  await (await import(pathToFileURL(entry))).default();
} else {
  const pi = await import(
    pathToFileURL(`${process.env.PIKIT_PI}/node_modules/@earendil-works/pi-coding-agent/dist/bundle/index.js`)
  );
  const { errors } = await pi.discoverAndLoadExtensions([entry], "/nonexistent", "/nonexistent");
  if (errors.length > 0) throw new Error(errors[0].error);
}
