// Prints what real pi, in the folder PIKIT_PI, registers for each of its example extensions that it can load.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const home = join(process.env.PIKIT_PI, "node_modules/@earendil-works/pi-coding-agent");
const pi = await import(pathToFileURL(join(home, "dist/bundle/index.js")));
const examples = join(home, "examples/extensions");
const found = {};
for (const name of readdirSync(examples).filter((name) => !name.endsWith(".md"))) {
  const path = join(examples, name);
  const { errors, extensions } = await pi.discoverAndLoadExtensions([path], process.cwd(), process.cwd());
  if (errors.length > 0) continue; // it needs a package of its own
  found[path] = extensions.map(({ tools, commands, flags, handlers }) => ({
    state: "loaded",
    tools: Array.from(tools.values(), ({ definition: { name, parameters } }) => ({ name, parameters })),
    commands: Array.from(commands.values(), ({ name, description }) => ({ name, description })),
    flags: Array.from(flags.values(), ({ name, description }) => ({ name, description })),
    events: [...handlers.keys()],
  }));
}
process.stdout.write(JSON.stringify(found), () => process.exit(0));
