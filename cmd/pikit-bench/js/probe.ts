// The benchmark's own extension: a gate, a filter of the context, and a tool that only computes.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

export default function (pi: ExtensionAPI) {
  pi.on("tool_call", (event) => (event.toolName === "forbidden" ? { block: true } : undefined));
  pi.on("context", (event) => ({ messages: event.messages.filter((message) => message.timestamp % 2 === 0) }));
  pi.registerTool({
    name: "hash",
    label: "Hash",
    description: "Hash a long text",
    parameters: Type.Object({ length: Type.Number() }),
    async execute(_id, { length }) {
      const text = "x".repeat(length);
      let hash = 0;
      for (let i = 0; i < length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
      return { content: [], details: { hash } };
    },
  });
}
