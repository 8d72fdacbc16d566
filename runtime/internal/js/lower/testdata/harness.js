// Runs the module in the global `wrapper`, with a bridge that does next to nothing.
globalThis.result = null;
globalThis.__pikit_lastMatch = (match) => match;
globalThis.__pikit_asyncGenerators = { mark: (generator) => generator };
wrapper({}, null, {}, "", "", { module: {}, __export() {}, __toCommonJS() {} })();
