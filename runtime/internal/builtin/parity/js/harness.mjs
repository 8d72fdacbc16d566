// Runs one parity script. Node and the engine both use this file, so it needs nothing but the language.

/**
 * Writes a value on one line, with all that JSON would hide.
 * @param {unknown} value
 * @param {unknown[]} parents
 * @returns {string}
 */
function show(value, parents = []) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "<function>";
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (parents.includes(value)) return "<cycle>";
  /** @param {Iterable<unknown>} items */
  const list = (items) => Array.from(items, (item) => show(item, [...parents, value])).join(", ");
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (value instanceof Error) return `<${value.name}${"code" in value ? ` ${value.code}` : ""}>`;
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof RegExp) return String(value);
  if (value instanceof Map || value instanceof Set || value instanceof Uint8Array)
    return `${value.constructor.name}(${list(value)})`;
  return `{${Object.entries(value)
    .map(([key, item]) => `${key}: ${list([item])}`)
    .join(", ")}}`;
}

/**
 * Gives all that script logs.
 * @param {(test: object) => unknown} script
 * @param {string} dir An empty folder. Its path is logged as $dir.
 * @returns {Promise<string>}
 */
export async function record(script, dir) {
  let output = "";
  /** @type {(label: string, ...values: unknown[]) => void} */
  const log = (label, ...values) => {
    output += `${[`${label}:`, ...values.map((value) => show(value))].join(" ")}\n`;
  };
  /** @type {(label: string, run: () => unknown) => Promise<void>} */
  const attempt = async (label, run) => {
    try {
      log(label, await run());
    } catch (error) {
      log(`${label} throws`, error);
    }
  };
  await script({ log, attempt, dir });
  return output.replaceAll(dir, "$dir");
}
