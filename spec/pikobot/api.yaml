# The object that a Pikobot extension works with. docs/spec.md explains the notation.
version: 1
name: pikobot
doc: The extension SDK of the Pikobot assistant.
defaultProfile: daemon

owners:
  API:
    doc: The object that an extension's default export receives.
    path: pikobot
    members:
      Type:
        doc: TypeBox's schema builders.
        type: ref
        neutral: {}
      registerTool:
        doc: Offers a tool to the model. An invalid tool throws.
        signature: "(tool: ToolDefinition) => void"

types:
  ToolDefinition:
    doc: A tool, as registerTool takes it.
    fields:
      name: string
      label: string
      description: string
      parameters: object // a JSON Schema of an object, with additionalProperties false
      execute: "(callId: string, params: object, signal: AbortSignal) => Promise<object>"

budgets:
  load: Importing one module and running its factory.

diagnostics:
  load_error:
    doc: The module could not be imported, or its factory failed.
    message: "{cause}"
  unsupported_api:
    doc: An inert member was used.
    message: "{member} is {status} in the {profile} profile and has no effect"
