// The environment variables that hold each provider's key.
import { ANTHROPIC_API_KEY_ENV, ANTHROPIC_AUTH_TOKEN_ENV, ANTHROPIC_OAUTH_TOKEN_ENV } from "./constants.ts";

type Environment = Record<string, string | undefined>;

/** For these, the variable is the provider's name in capitals, and _API_KEY. */
const regular =
  `ant-ling baseten cerebras deepseek fireworks groq meta minimax minimax-cn mistral nvidia openai opencode openrouter
  radius together typesafe xai xiaomi xiaomi-token-plan-ams xiaomi-token-plan-cn xiaomi-token-plan-sgp zai zai-coding-cn`.split(
    /\s+/,
  );

/** Each variable and the providers that read it. Of two that are set, the earlier counts. */
const irregular: Record<string, string> = {
  [ANTHROPIC_AUTH_TOKEN_ENV]: "anthropic",
  [ANTHROPIC_OAUTH_TOKEN_ENV]: "anthropic",
  [ANTHROPIC_API_KEY_ENV]: "anthropic",
  AI_GATEWAY_API_KEY: "vercel-ai-gateway",
  AZURE_OPENAI_API_KEY: "azure",
  CLOUDFLARE_API_KEY: "cloudflare-ai-gateway cloudflare-workers-ai",
  COPILOT_GITHUB_TOKEN: "github-copilot",
  GEMINI_API_KEY: "google",
  GOOGLE_CLOUD_API_KEY: "google-vertex",
  HF_TOKEN: "huggingface",
  KIMI_API_KEY: "kimi-coding",
  MOONSHOT_API_KEY: "moonshotai moonshotai-cn",
  OPENCODE_API_KEY: "opencode-go",
  QWEN_TOKEN_PLAN_TEAM_API_KEY: "qwen-token-plan",
  QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY: "qwen-token-plan-individual",
  QWEN_TOKEN_PLAN_API_KEY: "qwen-token-plan qwen-token-plan-individual",
  QWEN_TOKEN_PLAN_TEAM_CN_API_KEY: "qwen-token-plan-cn",
  QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY: "qwen-token-plan-individual-cn",
  QWEN_TOKEN_PLAN_CN_API_KEY: "qwen-token-plan-cn qwen-token-plan-individual-cn",
};

const read = (name: string, overrides?: Environment): string | undefined => overrides?.[name] || process.env[name];

export function findEnvKeys(provider: string, overrides?: Environment): string[] | undefined {
  const names = regular.includes(provider)
    ? [`${provider.toUpperCase().replaceAll("-", "_")}_API_KEY`]
    : Object.keys(irregular).filter((name) => irregular[name].split(" ").includes(provider));
  const set = names.filter((name) => read(name, overrides));
  return set.length > 0 ? set : undefined;
}

/** The clouds take an identity in place of a key. */
function hasIdentity(provider: string, overrides?: Environment): boolean {
  const anySet = (...names: string[]) => names.some((name) => read(name, overrides));
  if (provider === "amazon-bedrock") {
    const container = ["AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"];
    const hasPair = anySet("AWS_ACCESS_KEY_ID") && anySet("AWS_SECRET_ACCESS_KEY");
    return hasPair || anySet("AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK", "AWS_WEB_IDENTITY_TOKEN_FILE", ...container);
  }
  if (
    provider !== "google-vertex" ||
    !anySet("GOOGLE_CLOUD_LOCATION") ||
    !anySet("GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT")
  )
    return false;
  const usual = `${require("node:os").homedir()}/.config/gcloud/application_default_credentials.json`;
  return require("node:fs").existsSync(read("GOOGLE_APPLICATION_CREDENTIALS", overrides) || usual);
}

export function getEnvApiKey(provider: string, overrides?: Environment): string | undefined {
  // Anthropic's bearer token goes in a header of its own, and is no key.
  const name = findEnvKeys(provider, overrides)?.find((found) => found !== ANTHROPIC_AUTH_TOKEN_ENV);
  if (name) return read(name, overrides);
  return hasIdentity(provider, overrides) ? "<authenticated>" : undefined;
}
