export default function (pi) {
  pi.on("agent_start", (_, ctx) => ctx.ui.setStatus("clock", "working"));
}
