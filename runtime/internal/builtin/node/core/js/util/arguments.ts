// util.parseArgs and util.parseEnv.
import { checkType, coded, invalidType, invalidValue } from "../internal/errors.ts";
import type { Any } from "../internal/types.ts";

interface Option {
  type: "string" | "boolean";
  short?: string;
  multiple?: boolean;
  default?: unknown;
}

interface Config {
  args?: string[];
  options?: Record<string, Option>;
  strict?: boolean;
  allowPositionals?: boolean;
  allowNegative?: boolean;
  tokens?: boolean;
}

type Token =
  | {
      kind: "option";
      name: string;
      rawName: string;
      index: number;
      value: string | undefined;
      inlineValue: boolean | undefined;
    }
  | { kind: "positional"; index: number; value: string }
  | { kind: "option-terminator"; index: number };

function checkOption(name: string, option: Option): void {
  checkType(option, `options.${name}`, "object");
  const { type, short, multiple, default: fallback } = option;
  if (type !== "string" && type !== "boolean") throw invalidType(`options.${name}.type`, "'string' or 'boolean'", type);
  if (short !== undefined && short.length !== 1)
    throw invalidValue(`options.${name}.short`, short, "must be a single character");
  if (fallback === undefined) return;
  if (multiple && !Array.isArray(fallback)) throw invalidType(`options.${name}.default`, "Array", fallback);
  for (const value of multiple ? (fallback as unknown[]) : [fallback])
    checkType(value, `options.${name}.default`, type);
}

function tokenize(args: string[], options: Map<string, Option>): Token[] {
  const tokens: Token[] = [];
  let terminated = false;
  for (let next = 0; next < args.length; ) {
    const index = next++;
    const arg = args[index];
    const addOption = (name: string, rawName: string, inline?: string) => {
      const value = inline ?? (options.get(name)?.type === "string" ? args[next++] : undefined);
      tokens.push({
        kind: "option",
        name,
        rawName,
        index,
        value,
        inlineValue: value === undefined ? undefined : inline !== undefined,
      });
    };
    if (terminated || arg.length < 2 || arg[0] !== "-") tokens.push({ kind: "positional", index, value: arg });
    else if (arg === "--") {
      terminated = true;
      tokens.push({ kind: "option-terminator", index });
    } else if (arg[1] === "-") {
      const equals = arg.indexOf("=", 3);
      if (equals < 0) addOption(arg.slice(2), arg);
      else addOption(arg.slice(2, equals), arg.slice(0, equals), arg.slice(equals + 1));
    } else {
      for (let at = 1, rest: string | undefined; at < arg.length && !rest; at++) {
        const name = [...options].find(([, option]) => option.short === arg[at])?.[0] ?? arg[at];
        rest = (options.get(name)?.type === "string" && arg.slice(at + 1)) || undefined;
        addOption(name, `-${arg[at]}`, rest);
      }
    }
  }
  return tokens;
}

const refusal = (code: string, message: string) => coded(`ERR_PARSE_ARGS_${code}`, message, TypeError);

function checkUse({ rawName, value, inlineValue }: Token & { kind: "option" }, option: Option | undefined): void {
  if (!option) throw refusal("UNKNOWN_OPTION", `Unknown option '${rawName}'`);
  const invalid = (problem: string) => refusal("INVALID_OPTION_VALUE", `Option '${rawName}' ${problem}`);
  if (option.type === "string" && value === undefined) throw invalid("argument missing");
  if (option.type === "boolean" && value !== undefined) throw invalid("does not take an argument");
  if (!inlineValue && value && value.length > 1 && value[0] === "-")
    throw invalid("argument is ambiguous, because it starts with a dash");
}

export function parseArgs(config: Config = {}): object {
  const { args = process.argv.slice(2), strict = true, allowPositionals = !strict } = config;
  if (!Array.isArray(args)) throw invalidType("args", "Array", args);
  const options = new Map(Object.entries(config.options ?? {}));
  for (const [name, option] of options) checkOption(name, option);
  const tokens = tokenize(args, options);
  const values: Record<string, Any> = Object.create(null);
  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals) throw refusal("UNEXPECTED_POSITIONAL", `Unexpected argument '${token.value}'`);
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const isNegated =
        config.allowNegative && token.name.startsWith("no-") && token.value === undefined && !options.has(token.name);
      if (isNegated && options.get(token.name.slice(3))?.type !== "string") token.name = token.name.slice(3);
      const option = options.get(token.name);
      if (strict) checkUse(token, option);
      const value = token.value ?? !isNegated;
      if (token.name !== "__proto__")
        values[token.name] = option?.multiple ? [...(values[token.name] ?? []), value] : value;
    }
  }
  for (const [name, option] of options) if (option.default !== undefined) values[name] ??= option.default;
  return { values, positionals, ...(config.tokens && { tokens }) };
}

const assignment =
  /^[ \t]*(?:export[ \t]+)?([^\s=#][^=\n]*?)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*))/gm;

export function parseEnv(content: string): Record<string, string> {
  checkType(content, "content", "string");
  const found = [...content.replace(/^\ufeff|\r/g, "").matchAll(assignment)];
  const entries = found.map(([, name, double, single, ticked, bare]) => [
    name,
    double?.replaceAll("\\n", "\n") ?? single ?? ticked ?? bare.trim(),
  ]);
  return Object.fromEntries(entries.sort(([a], [b]) => Number(a > b) - Number(a < b)));
}
