export type Wire = "anthropic" | "responses" | "chat" | "ollama" | "debug";

export interface ProviderRow {
  wire: Wire;
  /** As that provider's SDK takes it: without `/v1` for Anthropic and Ollama, with it for the others. */
  baseUrl?: string;
  defaultModel?: string;
  /** `<PREFIX>_API_KEY`, `<PREFIX>_BASE_URL` and `<PREFIX>_MODEL` are read for each prefix, in order. */
  envPrefixes: readonly string[];
  /** It may be used without a key on any host, not only on loopback. */
  keyless?: boolean;
}

/** In the order in which a key in the environment picks a provider when none is configured. */
export const PROVIDERS: Readonly<Record<string, ProviderRow>> = {
  anthropic: {
    wire: "anthropic",
    baseUrl: "https://api.anthropic.com",
    defaultModel: "claude-opus-5-5",
    envPrefixes: ["ANTHROPIC"],
  },
  openai: {
    wire: "responses",
    baseUrl: "https://api.openai.com/v1",
    defaultModel: "gpt-6.1-sol",
    envPrefixes: ["OPENAI"],
  },
  google: {
    wire: "chat",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    defaultModel: "gemini-3.8-flash",
    envPrefixes: ["GEMINI", "GOOGLE"],
  },
  moonshot: {
    wire: "chat",
    baseUrl: "https://api.moonshot.ai/v1",
    defaultModel: "kimi-k3.1-pro",
    envPrefixes: ["MOONSHOT"],
  },
  openrouter: { wire: "chat", baseUrl: "https://openrouter.ai/api/v1", envPrefixes: ["OPENROUTER"] },
  groq: { wire: "chat", baseUrl: "https://api.groq.com/openai/v1", envPrefixes: ["GROQ"] },
  deepseek: { wire: "chat", baseUrl: "https://api.deepseek.com/v1", envPrefixes: ["DEEPSEEK"] },
  openai_compatible: { wire: "chat", envPrefixes: ["OPENAI_COMPATIBLE"], keyless: true },
  openai_codex: {
    wire: "responses",
    baseUrl: "https://chatgpt.com/backend-api/codex",
    defaultModel: "gpt-6.1-sol",
    envPrefixes: [],
  },
  github_copilot: { wire: "chat", baseUrl: "https://api.githubcopilot.com", envPrefixes: [] },
  ollama: { wire: "ollama", baseUrl: "http://127.0.0.1:11434", envPrefixes: ["OLLAMA"], keyless: true },
  debug: { wire: "debug", defaultModel: "echo", envPrefixes: [], keyless: true },
};
