import { builtinModules, createRequire, isBuiltin } from "native:loader";

class Module {
  static readonly Module = Module;
  static readonly builtinModules = builtinModules;
  static readonly constants = { compileCacheStatus: { FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 } };
  static readonly isBuiltin = (specifier: string): boolean => isBuiltin(specifier);
  static readonly createRequire = (location: string | URL): NodeJS.Require => createRequire(`${location}`);
  /** The loader has a cache of its own, which code cannot steer. */
  static readonly enableCompileCache = (): { status: number } => ({
    status: Module.constants.compileCacheStatus.DISABLED,
  });
  /** Imports of built-in modules are always live. */
  static readonly syncBuiltinESMExports = (): void => {};

  /** Not documented, but loaders such as jiti call it. */
  static _nodeModulePaths(from: string): string[] {
    const { basename, dirname, join, resolve } = require("node:path");
    const dir: string = resolve(from);
    const own = basename(dir) === "node_modules" ? [] : [join(dir, "node_modules")];
    return dirname(dir) === dir ? own : [...own, ...Module._nodeModulePaths(dirname(dir))];
  }

  exports: unknown = {};
  loaded = false;

  constructor(public id = "") {}
}

export default Module;
