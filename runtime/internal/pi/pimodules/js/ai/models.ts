import type { Model, Usage } from "../types.ts";

const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
/** A model has these only if it names them. */
const RARE_LEVELS = ["xhigh", "max"];

export const getModelType = (model: Model): string => model.type ?? "chat";

export const isModelType = (model: Model, type: string): boolean => getModelType(model) === type;

export const hasApi = (model: Model, api: string): boolean => isModelType(model, "chat") && model.api === api;

export const modelsAreEqual = (a?: Model | null, b?: Model | null): boolean =>
  !!a && !!b && a.id === b.id && a.provider === b.provider && getModelType(a) === getModelType(b);

export function getSupportedThinkingLevels({ reasoning, thinkingLevelMap: named }: Model): string[] {
  if (!reasoning) return ["off"];
  return LEVELS.filter((level) =>
    named?.[level] === undefined ? !RARE_LEVELS.includes(level) : named[level] !== null,
  );
}

/** The nearest level that the model has, looking upward first. */
export function clampThinkingLevel(model: Model, wanted: string): string {
  const supported = getSupportedThinkingLevels(model);
  return supported.find((level) => LEVELS.indexOf(level) >= LEVELS.indexOf(wanted)) ?? supported.at(-1) ?? "off";
}

/** Fills in usage.cost from the model's prices, which are per million tokens. */
export function calculateCost(model: Model, usage: Usage): Usage["cost"] {
  const prompt = usage.input + usage.cacheRead + usage.cacheWrite;
  const tiers = (model.cost.tiers ?? []).filter((tier) => prompt > tier.inputTokensAbove);
  const rates = tiers.sort((a, b) => b.inputTokensAbove - a.inputTokensAbove)[0] ?? model.cost;
  const keptLong = usage.cacheWrite1h ?? 0;
  const cost = Object.assign(usage.cost, {
    input: (rates.input / 1e6) * usage.input,
    output: (rates.output / 1e6) * usage.output,
    cacheRead: (rates.cacheRead / 1e6) * usage.cacheRead,
    cacheWrite: (rates.cacheWrite * (usage.cacheWrite - keptLong) + 2 * rates.input * keptLong) / 1e6,
  });
  return Object.assign(cost, {
    total: cost.input + cost.output + cost.cacheRead + cost.cacheWrite,
    totalFromProvider: false,
  });
}
