import { paragraph, type Terminal } from "@cambium/cli/interactive";
import { hasCode, type ModelRef } from "@cambium/protocol";
import { createAccess, openAuth } from "@cambium/providers/access";
import type { Surroundings } from "@cambium/sdk";
import { accessOptions, providerOf, saveChoice } from "@cambium/sdk/program";

interface Offer {
  provider: string;
  label: string;
  /** Where its keys are made. */
  keys?: string;
}

const GATEWAY = "openai_compatible";
const CHECK_MS = 10_000;
const OFFERS: Offer[] = [
  { provider: "anthropic", label: "Anthropic", keys: "console.anthropic.com" },
  { provider: "openai", label: "OpenAI", keys: "platform.openai.com" },
  { provider: "google", label: "Google Gemini", keys: "aistudio.google.com" },
  { provider: "ollama", label: "Ollama, on this machine (no key)" },
  { provider: "openrouter", label: "OpenRouter", keys: "openrouter.ai" },
  { provider: "groq", label: "Groq", keys: "console.groq.com" },
  { provider: "deepseek", label: "DeepSeek", keys: "platform.deepseek.com" },
  { provider: "moonshot", label: "Moonshot", keys: "platform.moonshot.ai" },
  { provider: GATEWAY, label: "Another OpenAI-compatible server" },
];

/** Sets up a provider, its key and a model. Resolves to `false` if the user leaves instead. */
export async function firstRun(terminal: Terminal, surroundings: Surroundings): Promise<boolean> {
  const say = (text: string): void => terminal.print(["", ...paragraph("  ", text, terminal.columns)]);
  say("Welcome to Cambium. No model is set up yet.");
  for (;;) {
    const offer = OFFERS[(await terminal.choose({ title: "Choose a provider:", options: OFFERS })) ?? -1];
    if (!offer) return false;
    try {
      if (await setUp(terminal, surroundings, offer, say)) return true;
    } catch (error) {
      if (!hasCode(error, "config") && !hasCode(error, "provider")) throw error;
      say(error.message);
    }
  }
}

async function setUp(
  terminal: Terminal,
  surroundings: Surroundings,
  { provider, label, keys }: Offer,
  say: (text: string) => void,
): Promise<boolean> {
  const baseUrl =
    provider === GATEWAY ? await terminal.ask({ title: "Its base URL, such as http://localhost:8080/v1" }) : undefined;
  if (provider === GATEWAY && !baseUrl) return false;
  const title = keys
    ? `Paste your ${label} API key (from ${keys})`
    : "Paste its API key, or press Enter if it needs none";
  const key = provider === "ollama" ? "" : await terminal.ask({ title, secret: true });
  if (key === undefined || (keys && key === "")) return false;

  // The key is tried before it is stored, so that a wrong one leaves the next start a first run still.
  const options = accessOptions(surroundings);
  const access = createAccess({
    ...options,
    settings: { ...options.settings, provider, base_url: baseUrl, api_key: key || undefined },
  });
  const endpoint = await access.select({ flags: { model: "any" } });
  const lister = providerOf(surroundings, access);
  const { models, problem } = await lister.list({ ...endpoint, model: "" }, AbortSignal.timeout(CHECK_MS));
  const names = models.filter((row) => row.provider === provider).map(({ model }) => model);
  if (provider === "ollama" && (problem || names.length === 0)) {
    say(problem ?? 'Ollama has no models yet. Fetch one with "ollama pull NAME", then choose it again.');
    return false;
  }
  if (problem) {
    say(key ? problem.replaceAll(key, "[key]") : problem);
    const next = [
      { label: "No, start again", key: "n" },
      { label: "Yes", key: "y" },
    ];
    if ((await terminal.choose({ title: "Use it anyway?", options: next })) !== 1) return false;
  }

  const model = await chooseModel(terminal, await access.select().catch(() => undefined), names);
  if (!model) return false;
  if (key) {
    const dialog = { askKey: async () => key, visit: () => undefined };
    const { path } = await (await openAuth(options)).login({ provider, method: "api_key", dialog });
    say(`The key is in ${path}, which only you can read.`);
  }
  const { file } = await saveChoice(surroundings, { provider, model, ...(baseUrl && { base_url: baseUrl }) });
  say(`Saved ${provider}/${model} to ${file}. /model changes it.`);
  return true;
}

async function chooseModel(
  terminal: Terminal,
  usual: ModelRef | undefined,
  names: readonly string[],
): Promise<string | undefined> {
  if (usual && (names.length === 0 || names.includes(usual.model))) return usual.model;
  if (names.length === 0) return terminal.ask({ title: "The model's name" });
  if (names.length === 1) return names[0];
  return names[(await terminal.choose({ title: "Choose a model:", options: names.map((label) => ({ label })) })) ?? -1];
}
