version: 1
modules:
  typebox:
    doc: Builders of JSON Schemas.
    aliases: ["@sinclair/typebox"]
    exports: [Type]
