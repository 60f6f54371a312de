import { createScratch, type Script, startModelServer } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import { type ConfigInput, createSession } from "../src/index.ts";

async function start(script: Script, config: ConfigInput = {}) {
  const server = await startModelServer({ script, models: ["scripted", "other", "home:latest"] });
  const scratch = createScratch({ git: false, files: { "diary/monday.txt": "my secret\n" } });
  const session = await createSession({
    cwd: scratch.project,
    env: { OLLAMA_BASE_URL: server.url },
    provider: "anthropic",
    baseUrl: server.url,
    model: "scripted",
    config,
  });
  onTestFinished(async () => {
    await session.close();
    await Promise.all([server.close(), scratch.remove()]);
  });
  return { server, session, context: session.port.context };
}

const PRIVATE: ConfigInput = {
  personal_paths: ["diary"],
  model_map: { cloud: "scripted" },
  local_models: ["absent", "home"],
};
const READ_DIARY = { calls: [{ name: "read_file", arguments: { path: "diary/monday.txt" } }] };

test("after a personal path is read, even a child with its own model and no features stays local", async () => {
  const { server, session, context } = await start([READ_DIARY, "Read.", "Summary."], PRIVATE);
  await session.turn("Read my diary");
  const child = await context.spawn({
    kind: "summary",
    features: [],
    model: { provider: "anthropic", model: "other" },
  });
  await child.run("Summarise: my secret");

  expect(server.requests.map(({ wire, model }) => `${wire} ${model}`)).toEqual([
    "anthropic scripted",
    "ollama home",
    "ollama home",
  ]);
});

test("what a child reads of a personal path keeps its parent local too", async () => {
  const { server, session, context } = await start([READ_DIARY, "my secret", "Noted."], PRIVATE);
  const { text } = await (await context.spawn({ kind: "subagent" })).run("Read my diary");
  await session.turn(text);

  expect(server.requests.map(({ model }) => model)).toEqual(["scripted", "home", "home"]);
});

test("/effort overrides the configured level until it is set back to default", async () => {
  const { server, session } = await start(() => "Hi.", { reasoning_effort: "low" });
  for (const level of ["HIGH", "default"]) {
    await session.command(`/effort ${level}`);
    await session.turn("Hi");
  }
  expect(server.requests.map(({ body }) => body.output_config)).toEqual([{ effort: "high" }, { effort: "low" }]);
});

test("every choice that /model offers is a line that switches to it", async () => {
  const { session, context } = await start([]);
  await session.command("/model");
  const [menu] = await Array.fromAsync(context.history(["command_end"]));
  const choices = menu?.choices ?? [];
  await session.command(choices[1]?.line ?? "");
  expect([choices.length, context.state.settings.model.model]).toEqual([3, "other"]);
});

test("a mistyped argument is explained and changes nothing", async () => {
  const { session, context } = await start([]);
  const before = context.state.settings;
  const mistakes = {
    "/model 1": /Run \/model first/,
    "/model a b c": /Usage/,
    "/provider nowhere": /Unknown provider/,
    "/effort very high": /one word/,
    "/max-tokens 0": /whole number/,
    "/max-tokens 1.5": /whole number/,
  };
  for (const [line, text] of Object.entries(mistakes)) {
    expect(await session.command(line)).toMatchObject({ status: "failed", text: expect.stringMatching(text) });
  }
  expect(context.state.settings).toEqual(before);
});

test("/model warns of a name that the provider's catalogue lacks, and of no other", async () => {
  const { session, context } = await start([], { models: ["private"] });
  expect((await session.command("/model othr")).text).toMatch(/^Now using anthropic.othr\. Warning: .*does not list/);
  expect(context.state.settings.model.model).toBe("othr");
  for (const name of ["other", "home", "private"])
    expect((await session.command(`/model ${name}`)).text).not.toContain("Warning");
});
