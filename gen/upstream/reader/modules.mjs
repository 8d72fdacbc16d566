// Finds the modules that pi lets extensions import, and what each exports at run time.
import { existsSync, readFileSync } from "node:fs";
import ts from "typescript-api";

/** @type {ts.CompilerOptions} */
export const OPTIONS = {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  types: [],
};

/** pi's table of the modules that it hands to extensions. */
const TABLE = "VIRTUAL_MODULES";

/**
 * Reads that table from the syntax of pi's loader. It has the last word, because a specifier
 * may stand for another module than the package's own exports say.
 * @param {string} root @param {string} scope @returns {Map<string, string>} declaration files by specifier
 */
export function importable(root, scope) {
  for (const file of ts.sys.readDirectory(root, [".js"], ["node_modules", "**/bundle", "examples"])) {
    const text = readFileSync(file, "utf8");
    if (!text.includes(TABLE)) continue;
    const { statements } = ts.createSourceFile(file, text, ts.ScriptTarget.ESNext);
    const table = statements
      .filter(ts.isVariableStatement)
      .flatMap((statement) => [...statement.declarationList.declarations])
      .find(({ name }) => ts.isIdentifier(name) && name.text === TABLE)?.initializer;
    if (!table || !ts.isObjectLiteralExpression(table)) continue;

    const modules = new Map();
    for (const { name, initializer } of table.properties.filter(ts.isPropertyAssignment)) {
      if (!ts.isStringLiteral(name) || !name.text.startsWith(scope)) continue;
      const source = statements.filter(ts.isImportDeclaration).find(({ importClause }) => {
        const bound = importClause?.namedBindings;
        return (
          bound && ts.isNamespaceImport(bound) && ts.isIdentifier(initializer) && bound.name.text === initializer.text
        );
      })?.moduleSpecifier;
      if (!source || !ts.isStringLiteral(source))
        throw new Error(`${file}: cannot tell which module ${TABLE} gives for ${name.text}`);
      modules.set(name.text, declarations(source.text, file));
    }
    return modules;
  }
  throw new Error(`no file in ${root} defines ${TABLE}, the table of the modules that extensions can import`);
}

/** @param {string} specifier @param {string} from */
function declarations(specifier, from) {
  const file = ts.resolveModuleName(specifier, from, OPTIONS, ts.sys).resolvedModule?.resolvedFileName;
  if (!file || !existsSync(file) || !/\.[cm]?ts$/.test(file))
    throw new Error(`${from}: found no type declarations for ${specifier}`);
  return file;
}

/**
 * Lists the exports that are values. A class that arrives by `export type` is not one.
 * @param {ts.TypeChecker} checker @param {ts.Symbol} module @param {Set<ts.Symbol>} [seen]
 * @returns {Record<string, string>} kinds by name
 */
export function runtimeExports(checker, module, seen = new Set()) {
  /** @type {Record<string, string>} */
  const kinds = {};
  // Where one `export *` brings a name as a type and another as a value, the checker keeps only the first.
  for (const star of module.exports
    ?.get(ts.InternalSymbolName.ExportStar)
    ?.declarations?.filter(ts.isExportDeclaration) ?? []) {
    const source = !star.isTypeOnly && star.moduleSpecifier && checker.getSymbolAtLocation(star.moduleSpecifier);
    if (source && !seen.has(source)) Object.assign(kinds, runtimeExports(checker, source, seen.add(source)));
  }
  delete kinds.default;
  const namespace = checker.getTypeOfSymbol(module);
  for (const { name } of namespace.getProperties()) {
    const symbol = checker.getPropertyOfType(namespace, name);
    if (!symbol || typeOnly(checker, symbol)) continue;
    const type = checker.getTypeOfSymbol(symbol);
    kinds[name] = type.getConstructSignatures().length
      ? "class"
      : type.getCallSignatures().length
        ? "function"
        : "value";
  }
  return kinds;
}

/** @param {ts.TypeChecker} checker @param {ts.Symbol | undefined} symbol @returns {boolean} */
function typeOnly(checker, symbol) {
  if (!symbol || !(symbol.flags & ts.SymbolFlags.Alias)) return false;
  return (
    symbol.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration) ||
    typeOnly(checker, checker.getImmediateAliasedSymbol(symbol))
  );
}
