// Real pi behind the wire: pikit conform --profile upstream -- node conformance/adapters/upstream/main.ts
// pi comes from PIKIT_PI, a folder whose node_modules holds it, or else from this folder's own.
import { findPackageJSON, registerHooks } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const here = new URL(".", import.meta.url).href;
const folder = resolve(process.env.PIKIT_PI || import.meta.dirname);

function findPi(): string {
  try {
    return pathToFileURL(
      findPackageJSON("@earendil-works/pi-coding-agent", pathToFileURL(resolve(folder, "package.json"))) ?? "",
    ).href;
  } catch {
    console.error(`pi is not installed in ${folder}; run npm install in ${import.meta.dirname}, or set PIKIT_PI`);
    return process.exit(1);
  }
}

// The adapter's imports of pi's packages resolve as pi's own do, so that both use the same copies.
const manifest = findPi();
registerHooks({
  resolve(specifier, context, next) {
    const ofPi =
      specifier.startsWith("@earendil-works/") &&
      context.parentURL?.startsWith(here) &&
      !context.parentURL.includes("/node_modules/", here.length - 1);
    return next(specifier, ofPi ? { ...context, parentURL: manifest } : context);
  },
});

// pi must not use the network, nor cache the cases' short-lived files.
Object.assign(process.env, { PI_OFFLINE: "1", JITI_FS_CACHE: "false" });

const { serve } = await import("./server.ts");
await serve();
process.exit(0);
