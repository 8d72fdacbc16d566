// A pi extension: a tool for the model, a command for the user, and a gate on shell commands.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

export default function (pi: ExtensionAPI) {
  pi.registerTool({
    name: "count_words",
    label: "Count words",
    description: "Count the words in a text",
    parameters: Type.Object({ text: Type.String() }),
    async execute(_id, { text }) {
      const words = text.match(/\S+/g)?.length ?? 0;
      return { content: [{ type: "text", text: `${words} words` }], details: { words } };
    },
  });

  pi.registerCommand("rename", {
    description: "Name this session",
    async handler(name, ctx) {
      if (await ctx.ui.confirm("Rename", `Call this session "${name}"?`)) {
        pi.setSessionName(name);
        ctx.ui.notify(`Renamed to ${name}`);
      }
    },
  });

  pi.on("tool_call", (event) => {
    if (event.toolName === "bash" && /\brm\s+-\w*r/.test(String(event.input.command))) {
      return { block: true, reason: "Recursive deletes are not allowed here" };
    }
  });
}
