export type Wire = "anthropic" | "responses" | "chat" | "ollama" | "debug";

/** The keys are those of the `oauth` block in `providers.json`, which overrides them one by one. */
export interface OAuthEndpoints {
  issuer?: string;
  authorization_url?: string;
  token_url?: string;
  device_url?: string;
  redirect_uri?: string;
  scopes?: readonly string[];
}

export interface ProviderRow {
  wire: Wire;
  /** As that provider's SDK takes it: without `/v1` for Anthropic and Ollama, with it for the others. */
  baseUrl?: string;
  defaultModel?: string;
  /** `<PREFIX>_API_KEY`, `<PREFIX>_BASE_URL` and `<PREFIX>_MODEL` are read for each prefix, in order. */
  envPrefixes: readonly string[];
  /** It may be used without a key on any host, not only on loopback. */
  keyless?: boolean;
  /** How the ids of its own models start. A provider without this serves other makers' models. */
  family?: RegExp;
  /** How its keys start, where no other provider's do. */
  keyPrefix?: string;
  /** It is entered by signing in, with a client id that the user supplies. */
  oauth?: OAuthEndpoints;
}

/** In the order in which a key in the environment picks a provider when none is configured. */
export const PROVIDERS: Readonly<Record<string, ProviderRow>> = {
  anthropic: {
    wire: "anthropic",
    baseUrl: "https://api.anthropic.com",
    defaultModel: "claude-opus-5-5",
    envPrefixes: ["ANTHROPIC"],
    family: /^claude-/,
    keyPrefix: "sk-ant-",
  },
  openai: {
    wire: "responses",
    baseUrl: "https://api.openai.com/v1",
    defaultModel: "gpt-6.1-sol",
    envPrefixes: ["OPENAI"],
    family: /^(gpt-(?!oss)|chatgpt-|o\d)/,
    keyPrefix: "sk-proj-",
  },
  google: {
    wire: "chat",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    defaultModel: "gemini-3.8-flash",
    envPrefixes: ["GEMINI", "GOOGLE"],
    family: /^gemini-/,
    keyPrefix: "AIza",
  },
  moonshot: {
    wire: "chat",
    baseUrl: "https://api.moonshot.ai/v1",
    defaultModel: "kimi-k3.1-pro",
    envPrefixes: ["MOONSHOT"],
    family: /^(kimi|moonshot)-/,
  },
  openrouter: {
    wire: "chat",
    baseUrl: "https://openrouter.ai/api/v1",
    envPrefixes: ["OPENROUTER"],
    keyPrefix: "sk-or-",
  },
  groq: { wire: "chat", baseUrl: "https://api.groq.com/openai/v1", envPrefixes: ["GROQ"], keyPrefix: "gsk_" },
  deepseek: {
    wire: "chat",
    baseUrl: "https://api.deepseek.com/v1",
    envPrefixes: ["DEEPSEEK"],
    family: /^deepseek-[^:]*$/,
  },
  openai_compatible: { wire: "chat", envPrefixes: ["OPENAI_COMPATIBLE"], keyless: true },
  openai_codex: {
    wire: "responses",
    baseUrl: "https://chatgpt.com/backend-api/codex",
    defaultModel: "gpt-6.1-sol",
    envPrefixes: ["OPENAI_CODEX"],
    oauth: {
      issuer: "https://auth.openai.com",
      authorization_url: "https://auth.openai.com/oauth/authorize",
      token_url: "https://auth.openai.com/oauth/token",
      redirect_uri: "http://localhost:1455/auth/callback",
      scopes: ["openid", "profile", "email", "offline_access"],
    },
  },
  github_copilot: {
    wire: "chat",
    baseUrl: "https://api.githubcopilot.com",
    envPrefixes: ["GITHUB_COPILOT"],
    oauth: {
      device_url: "https://github.com/login/device/code",
      token_url: "https://github.com/login/oauth/access_token",
      scopes: ["read:user"],
    },
  },
  ollama: { wire: "ollama", baseUrl: "http://127.0.0.1:11434", envPrefixes: ["OLLAMA"], keyless: true },
  debug: { wire: "debug", defaultModel: "echo", envPrefixes: [], keyless: true },
};

const ALIASES: ReadonlyMap<string, string> = new Map([
  ["claude", "anthropic"],
  ["codex", "openai"],
  ["copilot", "github_copilot"],
  ["gemini", "google"],
]);

/** The one spelling of a provider's name: lower case, with underscores, and not an alias. */
export function canonicalProvider(name: string): string {
  const spelt = name.trim().toLowerCase().replaceAll("-", "_");
  return ALIASES.get(spelt) ?? spelt;
}

export function aliasesOf(provider: string): string[] {
  return [...ALIASES].filter(([, target]) => target === provider).map(([alias]) => alias);
}
