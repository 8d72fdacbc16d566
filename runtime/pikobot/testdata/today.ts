export default function (pikobot) {
  pikobot.registerTool({
    name: "today",
    label: "Today",
    description: "Lists today's appointments.",
    parameters: pikobot.Type.Object({}, { additionalProperties: false }),
    async execute(_callId, _params, _signal, _onUpdate, context) {
      const appointments = await context.services.calendar({ action: "list" });
      return { content: [{ type: "text", text: appointments.join("\n") }], details: appointments };
    },
  });
}
