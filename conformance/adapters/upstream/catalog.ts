// What pi's extensions have registered, in the wire's shapes.
import { parse } from "node:path";
import type { Session } from "./session.ts";

export interface Diagnostic {
  extensionId: string;
  kind: string;
  member?: string;
  message: string;
  stack?: string;
  count: number;
}

export const labelOf = (extensionId: string): string => parse(extensionId).name;

type Catalog = Record<"reports" | "tools" | "commands" | "flags" | "shortcuts" | "agents" | "diagnostics", object[]>;

export function catalog({ pi, runner, loaded, diagnostics }: Session): Catalog {
  const report = (extensionId: string, state: string, ...[tools, commands, handlers]: Map<string, unknown>[]) => ({
    extensionId,
    state,
    toolNames: [...(tools?.keys() ?? [])],
    commandNames: [...(commands?.keys() ?? [])],
    agentNames: [],
    eventNames: [...(handlers?.keys() ?? [])],
  });
  return {
    reports: [
      ...loaded.extensions.map(({ path, tools, commands, handlers }) =>
        report(path, "loaded", tools, commands, handlers),
      ),
      ...loaded.errors.map(({ path }) => report(path, "error")),
    ],
    tools: runner.getAllRegisteredTools().map(({ sourceInfo, definition }) => {
      const { name, label, description, parameters, executionMode, promptSnippet, promptGuidelines } = definition;
      const active = pi.getActiveToolNames().includes(name);
      return {
        extensionId: sourceInfo.path,
        name,
        label,
        description,
        parameters,
        executionMode,
        promptSnippet,
        promptGuidelines,
        active,
      };
    }),
    commands: runner.getRegisteredCommands().map(({ sourceInfo, invocationName, description }) => {
      return {
        extensionId: sourceInfo.path,
        extensionLabel: labelOf(sourceInfo.path),
        name: invocationName,
        description,
      };
    }),
    flags: [...runner.getFlags().values()].map(({ extensionPath, ...flag }) => ({
      extensionId: extensionPath,
      ...flag,
    })),
    shortcuts: [...runner.getShortcuts({})].map(([shortcut, { extensionPath, description }]) => ({
      extensionId: extensionPath,
      shortcut,
      description,
    })),
    agents: [],
    diagnostics: [...diagnostics.values()],
  };
}

/** Sends the host the lists that have changed. */
export function publish(session: Session): void {
  const { commands, tools, diagnostics, reports } = catalog(session);
  const lists = {
    commands: { commands },
    tools: { tools, active: session.pi.getActiveToolNames() },
    diagnostics: { diagnostics, reports },
  };
  for (const [name, params] of Object.entries(lists)) {
    const [method, text] = [`extensions.${name}.publish`, JSON.stringify(params)];
    if (session.published.get(method) !== text) session.ask(method, params).catch(console.error);
    session.published.set(method, text);
  }
}
