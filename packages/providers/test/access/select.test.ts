import type { ModelRef } from "@cambium/protocol";
import { describe, expect, test } from "vitest";
import { type AccessOptions, createAccess, type Wanted } from "../../src/access/index.ts";
import { PROVIDERS } from "../../src/catalog.ts";
import { makeHome, providersFile } from "./home.ts";

type Case = Partial<AccessOptions> & Wanted;

const LOCAL = "http://127.0.0.1:8080/v1";
const OTHER = "http://127.0.0.1:9090/v1";
const CLAUDE = PROVIDERS.anthropic?.defaultModel;
const GPT = PROVIDERS.openai?.defaultModel;

/** Does what the cascade does with the general variables. */
function accessFor({ settings, env = {}, replacedModel }: Case) {
  const general = {
    provider: env.LLM_PROVIDER,
    model: env.LLM_MODEL,
    base_url: env.LLM_BASE_URL,
    api_key: env.LLM_API_KEY,
  };
  const set = Object.fromEntries(Object.entries(general).filter(([, value]) => value));
  return createAccess({
    settings: { ...settings, ...set },
    env,
    replacedModel,
    fromFile: Object.keys(settings ?? {}).filter((key) => !(key in set)),
  });
}

async function outcome(given: Case): Promise<string> {
  const access = accessFor(given);
  const model = await access.select(given);
  const { apiKey = "no key" } = await access.connect(model);
  return [model.provider, model.model, model.baseUrl ?? "usual endpoint", apiKey].join(" | ");
}

describe("with no provider named", () => {
  test.each<[string, Case, string]>([
    ["the key in the environment picks it", { env: { OPENAI_API_KEY: "o" } }, `openai | ${GPT} | usual endpoint | o`],
    [
      "an empty variable is no key",
      { env: { ANTHROPIC_API_KEY: " ", OPENAI_API_KEY: "o" } },
      `openai | ${GPT} | usual endpoint | o`,
    ],
    [
      "the model's maker wins among keys",
      { env: { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o" }, flags: { model: "gpt-4o" } },
      "openai | gpt-4o | usual endpoint | o",
    ],
    [
      "a provider's own model variable wins among keys",
      { env: { ANTHROPIC_API_KEY: "a", GROQ_API_KEY: "g", GROQ_MODEL: "m" } },
      "groq | m | usual endpoint | g",
    ],
    [
      "a model and a key are enough",
      { env: { LLM_MODEL: "gpt-4o", LLM_API_KEY: "k", ANTHROPIC_API_KEY: "a" } },
      "openai | gpt-4o | usual endpoint | k",
    ],
    [
      "a key's prefix tells whose it is",
      { env: { LLM_MODEL: "openai/gpt-4o", LLM_API_KEY: "sk-or-1" } },
      "openrouter | openai/gpt-4o | usual endpoint | sk-or-1",
    ],
    [
      "an endpoint and a model are enough, and get no vendor's key",
      { env: { LLM_BASE_URL: LOCAL, LLM_MODEL: "claude-x", ANTHROPIC_API_KEY: "a" } },
      `openai_compatible | claude-x | ${LOCAL} | no key`,
    ],
    [
      "a known host tells its provider",
      { env: { LLM_BASE_URL: "https://api.groq.com/openai/v1/", LLM_MODEL: "m", LLM_API_KEY: "k" } },
      "groq | m | https://api.groq.com/openai/v1 | k",
    ],
    [
      "Ollama's port means its native API",
      { env: { LLM_BASE_URL: "http://localhost:11434/v1", LLM_MODEL: "m" } },
      "ollama | m | http://localhost:11434 | no key",
    ],
    [
      "a gateway's variables are enough",
      { env: { OPENAI_COMPATIBLE_BASE_URL: LOCAL, LLM_MODEL: "gpt-4o" } },
      `openai_compatible | gpt-4o | ${LOCAL} | no key`,
    ],
    [
      "provider/model names both",
      { env: { ANTHROPIC_API_KEY: "a" }, flags: { model: "debug/echo" } },
      "debug | echo | usual endpoint | no key",
    ],
    [
      "provider/model works in the settings",
      { settings: { model: "gemini/g-1" }, env: { ANTHROPIC_API_KEY: "a", GOOGLE_API_KEY: "g" } },
      "google | g-1 | usual endpoint | g",
    ],
    [
      "a gateway's model id keeps its slash",
      { flags: { baseUrl: LOCAL, model: "anthropic/claude-x" } },
      `openai_compatible | anthropic/claude-x | ${LOCAL} | no key`,
    ],
    [
      "the general variables serve the provider in the flag",
      { env: { LLM_BASE_URL: LOCAL, LLM_MODEL: "m", LLM_API_KEY: "k" }, flags: { provider: "anthropic" } },
      "anthropic | m | http://127.0.0.1:8080 | k",
    ],
  ])("%s", async (_, given, expected) => expect(await outcome(given)).toBe(expected));

  test("a stored key picks it, after any in the environment", async () => {
    const files = { "data/secrets/provider/google/default": "stored\n" };
    expect(await createAccess(makeHome(files)).select()).toMatchObject({ provider: "google" });
    expect(await createAccess(makeHome(files, { env: { MOONSHOT_API_KEY: "m" } })).select()).toMatchObject({
      provider: "moonshot",
    });
  });

  test("an untrusted project's model does not pick it", async () => {
    const env = { ANTHROPIC_API_KEY: "a", DEEPSEEK_API_KEY: "d" };
    for (const model of ["deepseek-chat", "deepseek/chat"]) {
      expect(await accessFor({ settings: { model }, env, replacedModel: async () => undefined }).select()).toEqual({
        provider: "anthropic",
        model,
      });
    }
    const local = accessFor({ settings: { model: "claude-x" }, env, replacedModel: async () => "ollama/qwen" });
    expect(await local.select()).toMatchObject({ provider: "ollama" });
  });
});

describe("resuming", () => {
  const saved: ModelRef = { provider: "openai", model: "saved", baseUrl: LOCAL };
  const settings = { provider: "anthropic", model: "configured", base_url: "http://127.0.0.1:7070", api_key: "k" };

  test.each<[string, Case, string]>([
    [
      "restores provider, model and endpoint though the configuration has changed",
      { settings },
      `openai | saved | ${LOCAL} | no key`,
    ],
    ["takes the model from its flag", { settings, flags: { model: "m" } }, `openai | m | ${LOCAL} | no key`],
    [
      "keeps the model when the flag repeats the provider",
      { settings, flags: { provider: "OpenAI" } },
      `openai | saved | ${LOCAL} | no key`,
    ],
    [
      "gives a new provider its configured model",
      { settings, flags: { provider: "anthropic" } },
      "anthropic | configured | http://127.0.0.1:7070 | k",
    ],
    [
      "gives a new provider its default model otherwise",
      { env: { ANTHROPIC_API_KEY: "a" }, flags: { provider: "anthropic" } },
      `anthropic | ${CLAUDE} | usual endpoint | a`,
    ],
    [
      "prefers the provider's current endpoint",
      { env: { OPENAI_BASE_URL: OTHER } },
      `openai | saved | ${OTHER} | no key`,
    ],
    [
      "prefers the flag's endpoint to both",
      { env: { OPENAI_BASE_URL: "http://127.0.0.1:1" }, flags: { baseUrl: OTHER } },
      `openai | saved | ${OTHER} | no key`,
    ],
    [
      "keeps the general key that was set for the same server",
      { env: { LLM_BASE_URL: LOCAL, LLM_API_KEY: "k" } },
      `openai | saved | ${LOCAL} | k`,
    ],
    [
      "withholds a general key that was set for another server",
      { env: { LLM_BASE_URL: OTHER, LLM_MODEL: "m", LLM_API_KEY: "k" } },
      `openai | saved | ${LOCAL} | no key`,
    ],
  ])("%s", async (_, given, expected) => expect(await outcome({ ...given, saved })).toBe(expected));
});

describe("changing only the provider", () => {
  test.each<[string, Case]>([
    [
      "when the old one is named",
      { settings: { provider: "openai_compatible", model: "m", base_url: LOCAL, api_key: "k" } },
    ],
    [
      "when the session shows whose they were",
      {
        env: { LLM_BASE_URL: LOCAL, LLM_MODEL: "m", LLM_API_KEY: "k" },
        saved: { provider: "openai_compatible", model: "m", baseUrl: LOCAL },
      },
    ],
    ["when its model tells it", { env: { LLM_MODEL: "gpt-4o", LLM_API_KEY: "k" } }],
    [
      "when its host tells it",
      { env: { LLM_BASE_URL: "https://openrouter.ai/api/v1", LLM_MODEL: "m", LLM_API_KEY: "k" } },
    ],
  ])("carries no model, endpoint or key across %s", async (_, given) => {
    const env = { ...given.env, ANTHROPIC_API_KEY: "a" };
    expect(await outcome({ ...given, env, flags: { provider: "anthropic" } })).toBe(
      `anthropic | ${CLAUDE} | usual endpoint | a`,
    );
  });

  test("in mid-session, and back, finds each provider's own endpoint and key", async () => {
    const access = accessFor({ env: { LLM_API_KEY: "k", GROQ_API_KEY: "g" } });
    const first = await access.select({ flags: { provider: "openai", baseUrl: LOCAL } });
    const second = await access.select({ flags: { model: "groq/m" }, saved: first });
    expect(await access.connect(second)).toMatchObject({ baseUrl: PROVIDERS.groq?.baseUrl, apiKey: "g" });
    const third = await access.select({ flags: { provider: "openai" }, saved: second });
    expect(await access.connect(third)).toMatchObject({ baseUrl: LOCAL, apiKey: "k" });
  });
});

test("a configured server's model id is kept whole, also when it starts with the provider's name", async () => {
  const settings = { provider: "openai", model: "openai/gpt-oss-120b" };
  expect((await accessFor({ settings: { ...settings, base_url: LOCAL } }).select()).model).toBe("openai/gpt-oss-120b");
  expect((await accessFor({ settings }).select()).model).toBe("gpt-oss-120b");
});

test("another model of the same provider goes to the session's endpoint", async () => {
  for (const wanted of [
    { flags: { provider: "openai", baseUrl: LOCAL } },
    { saved: { provider: "openai", model: "m", baseUrl: LOCAL } },
  ]) {
    const access = accessFor({ env: { OPENAI_API_KEY: "o" } });
    await access.select(wanted);
    expect(await access.connect({ provider: "openai", model: "small" })).toMatchObject({ baseUrl: LOCAL });
  }
});

test("one session's saved provider and endpoint do not reach the next session", async () => {
  const access = accessFor({ env: { OPENAI_API_KEY: "o" } });
  await access.select({ saved: { provider: "groq", model: "m" } });
  const resumed = await access.select({ saved: { provider: "openai", model: "m", baseUrl: LOCAL } });
  const fresh = await access.select();
  expect(fresh).toEqual({ provider: "openai", model: GPT });
  expect(await access.connect(fresh)).toMatchObject({ baseUrl: PROVIDERS.openai?.baseUrl });
  expect(await access.connect(resumed)).toMatchObject({ baseUrl: LOCAL });
});

test("a provider's variables outrank the files, and the general variables outrank them", async () => {
  const settings = { provider: "openai", model: "file", base_url: "http://127.0.0.1:1" };
  const env = { OPENAI_MODEL: "own", OPENAI_BASE_URL: LOCAL };
  expect(await outcome({ settings, env })).toBe(`openai | own | ${LOCAL} | no key`);
  expect(await outcome({ settings, env: { ...env, LLM_MODEL: "general", LLM_BASE_URL: OTHER } })).toBe(
    `openai | general | ${OTHER} | no key`,
  );
  expect(await outcome({ settings: { ...settings, api_key: "k" }, env })).toBe("openai | own | http://127.0.0.1:1 | k");
});

test.each([
  ["openai", "http://127.0.0.1:1/v1/chat/completions/", "http://127.0.0.1:1/v1"],
  ["anthropic", " HTTP://LocalHost:1/v1/messages ", "http://localhost:1"],
  ["openai_compatible", "http://127.0.0.1:1/d/?api-version=1#top", "http://127.0.0.1:1/d?api-version=1"],
  ["ollama", "http://[::1]:1/", "http://[::1]:1"],
])("the %s endpoint %j is read as %s", async (provider, baseUrl, expected) => {
  expect((await accessFor({}).select({ flags: { provider, model: "m", baseUrl } })).baseUrl).toBe(expected);
});

test.each([
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [":9000", "http://127.0.0.1:9000"],
  ["gpu.test", "http://gpu.test:11434"],
  ["https://gpu.test", "https://gpu.test"],
])("OLLAMA_HOST=%s is read as %s", async (OLLAMA_HOST, expected) => {
  expect((await accessFor({ env: { OLLAMA_HOST } }).select({ flags: { model: "ollama/m" } })).baseUrl).toBe(expected);
});

test("a provider of the user's own has its wire, endpoint, model and variables", async () => {
  const entry = {
    name: "Acme-EU",
    wire: "anthropic",
    base_url: "$ACME_URL",
    model: "big",
    headers: { "x-team": "$TEAM" },
  };
  const access = createAccess(
    makeHome(providersFile(entry), { env: { ACME_URL: "https://llm.acme.test/v1", ACME_EU_API_KEY: "k", TEAM: "t" } }),
  );
  const model = await access.select();
  expect(model).toEqual({ provider: "acme_eu", model: "big", baseUrl: "https://llm.acme.test" });
  expect(await access.connect(model)).toEqual({
    wire: "anthropic",
    baseUrl: "https://llm.acme.test",
    apiKey: "k",
    headers: { "x-team": "t" },
  });
});

test.each<[string, Case, RegExp]>([
  ["nothing", {}, /ANTHROPIC_API_KEY.*cambium auth login.*cambium demo/],
  ["no key", { flags: { provider: "anthropic" } }, /^No key for anthropic\. Set ANTHROPIC_API_KEY/],
  ["no key for the model's maker", { env: { GROQ_API_KEY: "g", LLM_MODEL: "claude-x" } }, /ANTHROPIC_API_KEY/],
  [
    "no key for a host that only looks local",
    { flags: { provider: "openai", baseUrl: "http://127.0.0.1.test" } },
    /OPENAI_API_KEY/,
  ],
  ["another vendor's key", { settings: { provider: "groq", model: "m", api_key: "sk-ant-1" } }, /^No key for groq/],
  [
    "a key in the endpoint",
    { flags: { model: "m", baseUrl: "https://llm.test?api-key=hunter2" } },
    /^(?!.*hunter2).*in its query/,
  ],
  ["no model", { flags: { provider: "groq" } }, /--model NAME or set GROQ_MODEL/],
  [
    "no model for a remote gateway",
    { env: { LLM_BASE_URL: "https://llm.test", ANTHROPIC_API_KEY: "a" } },
    /openai_compatible has no default model/,
  ],
  [
    "no endpoint",
    { flags: { provider: "openai_compatible", model: "m" } },
    /--base-url URL, or set OPENAI_COMPATIBLE_BASE_URL/,
  ],
  ["a key of no known provider", { env: { LLM_API_KEY: "k", LLM_MODEL: "m" } }, /not whose it is\. Set LLM_PROVIDER/],
  ["a misspelt provider", { flags: { provider: "antropic" } }, /Unknown provider "antropic"\. Use one of anthropic,/],
  ["a provider named like an object's member", { flags: { provider: "constructor" } }, /Unknown provider/],
  [
    "an endpoint without a scheme",
    { env: { LLM_BASE_URL: "localhost:8080", LLM_MODEL: "m" } },
    /^LLM_BASE_URL must be a URL .*"localhost:8080"/,
  ],
  [
    "a password in the endpoint",
    { flags: { model: "m", baseUrl: "https://me:hunter2@llm.test" } },
    /^(?!.*hunter2)--base-url must not hold/,
  ],
  [
    "a line break in the key",
    { env: { OPENAI_API_KEY: "hunter2\nx" } },
    /^(?!.*hunter2)The key in OPENAI_API_KEY holds a line break/,
  ],
])("with %s, the error is one line with the fix", async (_, given, message) => {
  const error = await outcome(given).catch((thrown: unknown) => thrown);
  expect(error).toMatchObject({ code: "config", message: expect.stringMatching(message) });
  expect((error as Error).message).not.toContain("\n");
});
