export default function (pi) {
  pi.registerCommand("hello", { handler: async (_args, ctx) => ctx.ui.notify("Hello") });
}
