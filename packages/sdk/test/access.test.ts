import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { createAccess } from "@cambium/providers/access";
import { createScratch } from "@cambium/testkit";
import { expect, test } from "vitest";
import { readSurroundings } from "../src/index.ts";
import { accessOptions } from "../src/program.ts";

type Layers = { user?: JsonObject; project?: JsonObject; env?: Record<string, string> };

const GATEWAY = {
  provider: "openai_compatible",
  model: "m",
  base_url: "http://127.0.0.1:1/v1",
  api_key: "gateway-key",
};

test.each<[string, Layers, string]>([
  ["model_map.cloud is the default model", { user: { model_map: { cloud: "openai/gpt-x" } } }, "openai/gpt-x o"],
  [
    "model_map.cloud is not given to another provider",
    { user: { provider: "debug", model_map: { cloud: "openai/gpt-x" } } },
    "debug/echo keyless",
  ],
  [
    "a provider's variable outranks the user's file",
    { user: { provider: "openai", model: "file" }, env: { OPENAI_MODEL: "own" } },
    "openai/own o",
  ],
  ["LLM_MODEL outranks a provider's variable", { env: { OPENAI_MODEL: "own", LLM_MODEL: "gpt-x" } }, "openai/gpt-x o"],
  [
    "a later layer's provider drops the earlier one's model and key",
    { user: GATEWAY, env: { LLM_PROVIDER: "openai", OPENAI_MODEL: "own" } },
    "openai/own o",
  ],
  [
    "an untrusted project sets the model of the user's provider",
    { user: GATEWAY, project: { model: "claude-x", provider: "anthropic" } },
    "openai_compatible/claude-x gateway-key",
  ],
  ["an untrusted project's model does not choose among the keys", { project: { model: "gpt-x" } }, "anthropic/gpt-x a"],
])("%s", async (_, { user, project = {}, env }, expected) => {
  await using scratch = createScratch({
    git: false,
    config: user,
    files: { [join(".cambium", "config.json")]: JSON.stringify(project) },
  });
  const keys = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o" };
  const surroundings = await readSurroundings({
    cwd: scratch.project,
    home: true,
    env: scratch.env({ env: { ...keys, ...env } }),
  });
  const access = createAccess(accessOptions(surroundings));
  const model = await access.select();
  const { apiKey = "keyless" } = await access.connect(model);
  expect(`${model.provider}/${model.model} ${apiKey}`).toBe(expected);
});
