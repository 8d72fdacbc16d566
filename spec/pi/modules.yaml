# What extensions import from pi's own packages.
version: 1
modules:
  "@earendil-works/pi-coding-agent":
    doc: pi's main package.
    aliases: ["@mariozechner/pi-coding-agent"]
    exports: [defineTool]
