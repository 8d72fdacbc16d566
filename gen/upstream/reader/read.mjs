// node read.mjs PACKAGE_FOLDER API_TYPE [OTHER_TYPE...]
// Prints the inventory of an installed pi release. Nothing of the release is run.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript-api";
import { importable, OPTIONS, runtimeExports } from "./modules.mjs";
import { Notation, union } from "./notation.mjs";

/** @typedef {{name?: string, version?: string, repository?: {url?: string, directory?: string}}} Manifest */

/** @param {string} folder @returns {Manifest} */
function nearestManifest(folder) {
  const file = join(folder, "package.json");
  const manifest = existsSync(file) ? JSON.parse(ts.sys.readFile(file) ?? "{}") : {};
  return manifest.name || dirname(folder) === folder ? manifest : nearestManifest(dirname(folder));
}

/** @template V @param {Iterable<[string, V]>} entries */
const sorted = (entries) => Object.fromEntries([...entries].sort(([a], [b]) => (a < b ? -1 : 1)));

/** Names the releases whose notes have a section on breaking changes. @param {string} file */
function breakingReleases(file) {
  const sections = existsSync(file) ? readFileSync(file, "utf8").split(/^## /m) : [];
  return sections
    .filter((text) => /^#+ Breaking/im.test(text))
    .flatMap((text) => text.match(/^\[?(\d+\.\d+\.\d+)/)?.[1] ?? []);
}

/** Turns the overloads of `on` into events, and leaves `on` with what they have in common. */
class ApiNotation extends Notation {
  /** @type {Map<string, {payload: string, result?: string}>} */
  events = new Map();
  #checker;
  #on;

  /** @param {ts.TypeChecker} checker @param {(file: ts.SourceFile) => boolean} isUpstream @param {ts.Symbol | undefined} on */
  constructor(checker, isUpstream, on) {
    super(checker, isUpstream);
    this.#checker = checker;
    this.#on = on;
  }

  /** @param {ts.Symbol} field @param {import("./notation.mjs").Place} place @param {boolean} optional */
  field(field, place, optional) {
    if (field !== this.#on) return super.field(field, place, optional);
    const overloads = this.#checker.getTypeOfSymbol(field).getCallSignatures();
    for (const overload of overloads) {
      const [names, handler] = overload.parameters.map((_, i) => overload.getTypeParameterAtPosition(i));
      const call = handler?.getCallSignatures()[0];
      for (const name of names.isUnion() ? names.types : [names]) {
        if (!name.isStringLiteral() || !call)
          throw new Error(`cannot tell the event of on${this.#checker.signatureToString(overload)}`);
        const payload = this.type(call.getTypeParameterAtPosition(0), { ...place, hint: `${name.value}_payload` });
        const results = this.type(this.awaited(call.getReturnType()), { ...place, hint: `${name.value}_result` }, true);
        const result = results.replace(/^(void|undefined)$|^void \| | \| void/, "");
        this.events.set(name.value, { payload, result: result || undefined });
      }
    }
    return union(
      overloads.map(
        (overload) => `(event: string, handler: function) => ${this.type(overload.getReturnType(), place)}`,
      ),
    );
  }
}

/** @param {string} root @param {string[]} rootTypes */
function inventory(root, rootTypes) {
  const { name = "", version, repository } = nearestManifest(root);
  const scope = name.slice(0, name.indexOf("/") + 1);
  const entries = importable(root, scope);
  const program = ts.createProgram([...entries.values()], OPTIONS);
  const checker = program.getTypeChecker();

  /** @type {Map<string, string | undefined>} */
  const packages = new Map();
  const upstreamFiles = new Set();
  for (const file of program.getSourceFiles()) {
    const manifest = nearestManifest(dirname(file.fileName));
    if (!manifest.name?.startsWith(scope)) continue;
    packages.set(manifest.name, manifest.version);
    upstreamFiles.add(file);
    // What an unresolved file declares would look removed.
    for (const statement of file.statements) {
      const from =
        (ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement)) && statement.moduleSpecifier;
      if (!from || !ts.isStringLiteral(from) || !(from.text.startsWith(scope) || /^\..*\.[jt]s$/.test(from.text)))
        continue;
      const bare = ts.isImportDeclaration(statement) && !statement.importClause;
      if (!bare && !checker.getSymbolAtLocation(from))
        throw new Error(`${file.fileName}: found no type declarations for ${from.text}`);
    }
  }

  /** @param {string | undefined} file */
  const moduleOf = (file) => {
    const source = file && program.getSourceFile(file);
    return source ? checker.getSymbolAtLocation(source) : undefined;
  };
  /** @param {string} wanted */
  const findType = (wanted) => {
    for (const module of [
      moduleOf(entries.get(name)),
      ...[...upstreamFiles].map((file) => checker.getSymbolAtLocation(file)),
    ]) {
      const symbol = module && checker.tryGetMemberInModuleExports(wanted, module);
      if (symbol) return checker.getDeclaredTypeOfSymbol(symbol);
    }
  };
  const roots = rootTypes.map(findType);
  if (!roots[0]) throw new Error(`${name} ${version} declares no type ${rootTypes[0]}`);

  const notation = new ApiNotation(checker, (file) => upstreamFiles.has(file), roots[0].getProperty("on"));
  for (const [i, type] of roots.entries()) {
    const written = type && notation.type(type, { hint: rootTypes[i], depth: 0, nesting: 0 });
    if (written && written !== rootTypes[i]) notation.definitions.set(rootTypes[i], { is: written });
  }
  notation.finish();

  const home = repository?.url?.match(/https:\/\/github\.com\/.*?(?=(\.git)?$)/)?.[0];
  return {
    format: 1,
    version,
    packages: sorted(packages),
    changelog: home && [home, "blob/HEAD", repository?.directory, "CHANGELOG.md"].filter(Boolean).join("/"),
    breakingNotes: breakingReleases(join(root, "CHANGELOG.md")),
    events: sorted(notation.events),
    types: sorted(notation.definitions),
    modules: sorted(
      [...entries].map(([specifier, file]) => {
        const module = moduleOf(file);
        return [specifier, module ? runtimeExports(checker, module) : {}];
      }),
    ),
  };
}

try {
  const [root, ...rootTypes] = process.argv.slice(2);
  console.log(JSON.stringify(inventory(realpathSync(root), rootTypes)));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
