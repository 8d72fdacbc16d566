export default function (pi) {
  console.log("this must not reach the wire");
  pi.registerCommand("deploy", {
    description: "Ship it",
    handler: async (version, { ui }) => {
      if (!(await ui.confirm("Deploy?", version))) return ui.notify("not deployed");
      ui.notify(`${version} went to ${await ui.select("Where?", ["test", "live"])}`);
    },
  });
}
