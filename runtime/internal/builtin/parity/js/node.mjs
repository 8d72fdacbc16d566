// Usage: node node.mjs SCRIPT DIR OUTPUT. Packages resolve from the folder that PIKIT_PI names.
import { writeFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { record } from "./harness.mjs";

const [script, dir, output] = process.argv.slice(2);
const scriptURL = pathToFileURL(script).href;
const packagesURL = pathToFileURL(join(process.env.PIKIT_PI ?? "", "index.js")).href;

registerHooks({
  resolve(specifier, context, next) {
    const isPackage = context.parentURL === scriptURL && !/^[./#]/.test(specifier);
    return next(specifier, isPackage ? { ...context, parentURL: packagesURL } : context);
  },
});
writeFileSync(output, await record((await import(scriptURL)).default, dir));
process.exit(0);
