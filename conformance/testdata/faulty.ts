// Stands between a case's extension and the runtime, and gives the extension a pi with one fault.
// The test of broken runtimes writes it as main.ts, with the case's own as real.ts.
import chosen from "./fault.json";
import factory from "./real.ts";

const nothing = () => {};
const aborted = () => Object.assign(new Error("dismissed"), { name: "AbortError" });

/** Gives target with some members replaced. A replacement of undefined removes its member. */
function altered(target, changes) {
  return new Proxy(
    {},
    {
      get: (_, key) => (key in changes ? changes[key] : target[key]),
      has: (_, key) => (key in changes ? changes[key] !== undefined : key in target),
    },
  );
}

// Each fault gives replacements for members of pi, ctx or ctx.ui.
const faults = {
  none: {},
  missingMember: { pi: () => ({ sendMessage: undefined, getSessionName: undefined }) },
  missingTheme: { ui: () => ({ theme: undefined, setEditorComponent: undefined }), ctx: () => ({ mode: undefined }) },
  throwingStub: {
    ui: () => ({
      setWidget() {
        throw new Error("not implemented");
      },
    }),
  },
  truthyStubs: {
    ui: (ui) => ({ getEditorText: () => ui.getEditorText() || nothing, custom: (draw) => ui.custom(draw) && nothing }),
  },
  silentNotices: { ui: () => ({ notify: nothing, setStatus: nothing }) },
  alwaysConfirms: { ui: () => ({ confirm: async () => true }) },
  dismissalRejects: {
    ui: (ui) => ({ confirm: async (...all) => (await ui.confirm(...all)) || Promise.reject(aborted()) }),
  },
  noSessionStart: {
    pi: (pi) => ({ on: (event, handler) => pi.on(event, event === "session_start" ? nothing : handler) }),
  },
  handlersNotAwaited: { pi: (pi) => ({ on: (event, handler) => pi.on(event, (...all) => void handler(...all)) }) },
  onlyPluginModels: {
    pi: (pi) => ({ setModel: async (model) => model.provider.startsWith("extension-agent:") && pi.setModel(model) }),
  },
  forgetfulEntries: { pi: () => ({ appendEntry: nothing }) },
  deafBus: { pi: () => ({ events: { on: () => nothing, emit: nothing } }) },
  execThroughShell: {
    pi: (pi) => ({ exec: (command, args, options) => pi.exec("sh", ["-c", [command, ...args].join(" ")], options) }),
  },
  uncloneableSchemas: {
    pi: (pi) => ({
      registerTool(tool) {
        // TypeBox marks its schemas with keys that JSON lacks.
        if (Reflect.ownKeys(tool.parameters).length > Object.keys(tool.parameters).length)
          throw new Error("the schema could not be cloned");
        pi.registerTool(tool);
      },
    }),
  },
  headersOncePerPrompt: {
    pi: (pi) => ({
      on(event, handler) {
        let first: object | undefined;
        pi.on(event, (payload) => {
          if (first) return void Object.assign(payload.headers, first);
          handler(payload);
          first = { ...payload.headers };
        });
      },
    }),
  },
};

export default function (real) {
  const fault = faults[chosen];
  const context = (ctx) => altered(ctx, { ui: altered(ctx.ui, fault.ui?.(ctx.ui) ?? {}), ...fault.ctx?.(ctx) });
  const withContext =
    (run) =>
    (...all) =>
      run(...all.slice(0, -1), context(all.at(-1)));
  const pi = altered(real, {
    on: (event, handler) => real.on(event, withContext(handler)),
    registerTool: (tool) => real.registerTool({ ...tool, execute: withContext(tool.execute) }),
    registerCommand: (name, command) =>
      real.registerCommand(name, { ...command, handler: withContext(command.handler) }),
  });
  return factory(altered(pi, fault.pi?.(pi) ?? {}));
}
