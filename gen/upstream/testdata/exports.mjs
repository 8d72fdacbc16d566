// Prints the names that real pi's modules have when an extension imports them.
import { pathToFileURL } from "node:url";

const { VIRTUAL_MODULES } = await import(pathToFileURL(`${process.argv[2]}/dist/core/extensions/virtual-modules.js`));
console.log(
  JSON.stringify(
    Object.fromEntries(Object.entries(VIRTUAL_MODULES).map(([name, module]) => [name, Object.keys(module)])),
  ),
);
