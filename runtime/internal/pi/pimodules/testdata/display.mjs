import * as pi from "@earendil-works/pi-coding-agent";
import { stripTerminalSequences as uncoloured } from "@earendil-works/pi-tui";

const tried = (part) => uncoloured(`${typeof part === "function" ? part("text") : part}`);

export default ({ log }) => {
  if (process.title !== "pikit") pi.initTheme("dark"); // only pi has colours to load
  for (const theme of [pi.getMarkdownTheme(), pi.getSelectListTheme(), pi.getSettingsListTheme()]) {
    for (const [name, part] of Object.entries(theme).sort(([a], [b]) => (a < b ? -1 : 1))) log(name, tried(part));
  }
  log("code", pi.highlightCode("const a = 1;\n\n// b", "javascript").map(uncoloured));
  for (const action of [
    "tui.select.cancel",
    "tui.select.confirm",
    "tui.select.pageUp",
    "tui.input.newLine",
    "app.tools.expand",
  ]) {
    log(action, pi.keyText(action), uncoloured(pi.keyHint(action, "to act")));
  }
  log("raw", uncoloured(pi.rawKeyHint("ctrl+o", "to open")));
  for (const text of ["", " \n", "one two three four five six\n\n\t七八九"]) {
    for (const rest of [
      [2, 10],
      [9, 10, 1],
      [2, 8, 2, "start"],
      [0, 12],
      [3, 4, 5],
    ])
      log("rows", pi.truncateToVisualLines(text, ...rest));
  }
};
