import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WIRES } from "@cambium/testkit";
import { expect, test } from "vitest";
import { readCatalogue } from "../src/wires/catalogue.ts";
import { rig } from "./rig.ts";

test.for(WIRES)("the %s catalogue follows the current and the configured models", async (wire) => {
  const chat = await rig(wire, {
    models: ["other", "scripted"],
    window: 5000,
    settings: { models: ["claude-opus-5-5 anthropic"] },
  });
  expect(await chat.provider.list(chat.model)).toMatchObject({
    models: [
      { model: "scripted", source: "current", window: 5000 },
      { provider: "anthropic", source: "configured", window: 1_000_000, price: { input: 4, output: 20 } },
      { model: "other", source: "catalogue", window: 5000 },
    ],
  });
});

test("when the catalogue fails, the configured models remain and the cause is given", async () => {
  const chat = await rig("chat", { apiKey: "another", settings: { models: [{ id: "mine", context_window: 900 }] } });
  expect(await chat.provider.list(chat.model)).toMatchObject({
    models: [{ model: "scripted" }, { model: "mine", window: 900 }],
    problem: expect.stringContaining("(401)"),
  });
});

test("Codex's models come from its cache file, also one saved with a byte-order mark", async () => {
  const CODEX_HOME = mkdtempSync(join(tmpdir(), "codex-"));
  const chat = await rig("responses", { provider: "openai_codex", env: { CODEX_HOME } });
  expect((await chat.provider.list(chat.model)).problem).toContain("models_cache.json");

  const models = [
    { slug: "gpt-6-luna", context_window: 272_000 },
    { slug: "internal", visibility: "hide" },
  ];
  writeFileSync(join(CODEX_HOME, "models_cache.json"), `\ufeff${JSON.stringify({ models })}`);
  expect((await chat.provider.list(chat.model)).models.slice(1)).toMatchObject([
    { model: "gpt-6-luna", window: 272_000, source: "cached" },
  ]);
  expect(chat.server.lookups).toEqual([]);
});

test("OpenRouter's catalogue is asked once for a model's window", async () => {
  const chat = await rig("chat", { provider: "openrouter", window: 64_000 });
  await chat.ask();
  expect([(await chat.provider.describe(chat.model)).window, chat.server.lookups.length]).toEqual([64_000, 1]);
});

test("prices for one token become prices for a million, and rows that make no sense are skipped", () => {
  const data = [
    { id: "a", pricing: { prompt: "0.0000003", completion: "0.0000025" } },
    { id: "auto", pricing: { prompt: "-1", completion: "-1" } },
    { id: "bad\u001b[2J" },
    null,
  ];
  expect(readCatalogue({ data })).toEqual([{ id: "a", price: { input: 0.3, output: 2.5 } }, { id: "auto" }]);
});
