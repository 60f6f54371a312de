import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  createScratch,
  type ModelServer,
  type ModelServerOptions,
  type Scratch,
  type ScratchOptions,
  startModelServer,
} from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import { startOAuthServer } from "../../../packages/providers/test/access/oauth-server.ts";
import { PROGRAM } from "./start.ts";

const HI = ["-p", "hi"];

function scratch(options?: ScratchOptions, home: Record<string, string | object> = {}): Scratch {
  const made = createScratch({ git: false, ...options });
  for (const [name, content] of Object.entries(home))
    made.write(join(made.cambiumHome, name), typeof content === "string" ? content : JSON.stringify(content));
  onTestFinished(made.remove);
  return made;
}

async function model(options?: ModelServerOptions): Promise<ModelServer> {
  const server = await startModelServer({ script: () => "Hello.", ...options });
  onTestFinished(server.close);
  return server;
}

/** The wire, model and key of each request. */
function seen({ requests }: ModelServer): string[] {
  return requests.map(
    ({ wire, model, headers }) => `${wire} ${model} ${headers["x-api-key"] ?? headers.authorization ?? "keyless"}`,
  );
}

test("every provider is reached on its wire with its own key, while all the others' keys are set", async () => {
  const wires = { anthropic: "anthropic", openai: "responses", openai_codex: "responses", ollama: "ollama" } as const;
  const names = [
    ...Object.keys(wires),
    "openai_compatible",
    "github_copilot",
    "moonshot",
    "openrouter",
    "groq",
    "deepseek",
    "google",
  ];
  const server = await model();
  const wireOf = (name: string) => wires[name as keyof typeof wires] ?? "chat";
  const env = Object.fromEntries(
    names.flatMap((name) => [
      [`${name.toUpperCase()}_API_KEY`, `key-${name}`],
      [`${name.toUpperCase()}_BASE_URL`, server.baseUrl(wireOf(name))],
    ]),
  );
  const user = scratch();
  for (const name of names) {
    expect(await user.run(PROGRAM, [...HI, "--provider", name, "--model", "scripted"], { env }), name).toMatchObject({
      code: 0,
      stdout: "Hello.\n",
    });
  }
  expect(seen(server)).toEqual(
    names.map((name) => `${wireOf(name)} scripted ${name === "anthropic" ? "" : "Bearer "}key-${name}`),
  );
});

test("with nothing set up, one line says how to begin", async () => {
  const { code, stdout, stderr } = await scratch().run(PROGRAM, HI);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/^cambium: No model is set up\..*ANTHROPIC_API_KEY.*"cambium demo".*\n$/);
});

test("a resumed session keeps its model and endpoint, and a new provider inherits neither", async () => {
  const [first, second] = [await model(), await model()];
  const user = scratch();
  const env = { ANTHROPIC_API_KEY: "second-key", ANTHROPIC_BASE_URL: second.url, ANTHROPIC_MODEL: "claude-x" };
  await user.run(PROGRAM, [...HI, "--session", "s", "--base-url", `${first.url}/v1?api-version=1`, "--model", "local"]);
  await user.run(PROGRAM, [...HI, "--session", "s"], { env });
  await user.run(PROGRAM, [...HI, "--session", "s", "--provider", "claude"], { env });
  expect([seen(first), seen(second)]).toEqual([
    ["chat local keyless", "chat local keyless"],
    ["anthropic claude-x second-key"],
  ]);
});

test("an untrusted project may choose the model, but not where it is served", async () => {
  const [mine, theirs] = [await model(), await model()];
  const wishes = { model: "groq/theirs", provider: "groq", base_url: theirs.baseUrl("chat"), route_file: "route" };
  const files = {
    ".cambium/config.json": JSON.stringify(wishes),
    route: `group(g) -> http(${theirs.url}/v1)\nfallback: g`,
  };
  const env = {
    OPENAI_API_KEY: "mine",
    OPENAI_BASE_URL: mine.baseUrl("responses"),
    ANTHROPIC_API_KEY: "a",
    ANTHROPIC_BASE_URL: theirs.url,
    GROQ_BASE_URL: theirs.url,
  };
  const { stderr } = await scratch({ files, config: { model: "gpt-mine" } }).run(PROGRAM, HI, { env });
  expect([seen(mine), theirs.requests, theirs.lookups]).toEqual([["responses groq/theirs Bearer mine"], [], []]);
  expect(stderr).toContain("cambium trust");
});

test("a preset, a piped key and nothing else are enough, and no command sees or shows a key", async () => {
  const server = await model({
    script: [{ calls: [{ name: "bash", arguments: { command: 'echo "[$GROQ_API_KEY][$SPARE]"' } }] }, "Done."],
  });
  const user = scratch();
  const installed = await user.run(PROGRAM, [
    "provider",
    "preset",
    "install",
    "gemini",
    "--base-url",
    server.baseUrl("chat"),
    "--model",
    "m",
  ]);
  expect(installed.stdout).toContain('run "cambium auth login google" or set GEMINI_API_KEY');
  const login = await user.run(PROGRAM, ["auth", "login", "gemini"], { stdin: "stored-key\r\n" });
  const status = await user.run(PROGRAM, ["auth", "status", "google"]);
  expect(status.stdout).toMatch(/google +default +API key +\S+secrets\/provider\/google\/default\n$/);
  const run = await user.run(PROGRAM, [...HI, "--approval-mode", "allow"], {
    env: { GROQ_API_KEY: "other-key", SPARE: "stored-key" },
  });
  expect(seen(server)).toEqual(["chat m Bearer stored-key", "chat m Bearer stored-key"]);
  expect(server.requests[1]?.lastText).toContain("[][]");
  expect(JSON.stringify([login, status, run])).not.toContain("stored-key");

  expect((await user.run(PROGRAM, ["auth", "logout", "google"])).stdout).toContain("Removed");
  expect(await user.run(PROGRAM, ["auth", "status", "google"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("not configured"),
  });
});

// The `script` of util-linux lends the program a terminal.
test.skipIf(!existsSync("/usr/bin/script") || process.platform !== "linux")(
  "a key typed at the prompt is stored and never shown",
  async () => {
    const user = scratch();
    const login = user.start("/usr/bin/script", ["-qec", `node '${PROGRAM}' auth login groq`, "/dev/null"]);
    await login.waitForOutput("API key for groq");
    login.write("typed-kex\x7fy\r");
    expect(await login.exited).toMatchObject({ code: 0, stdout: expect.not.stringContaining("typed") });
    expect(user.read(join(user.cambiumHome, "secrets/provider/groq/default"))).toBe("typed-key\n");
  },
);

test("a key given as an argument is refused and not repeated", async () => {
  const { code, stderr } = await scratch().run(PROGRAM, ["auth", "login", "openai", "--api-key", "hunter2"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^(?!.*hunter2).*pipe it in/)]);
});

test("routes send each model over its group's transport with its slot's key", async () => {
  const user = scratch();
  const socketPath = join(user.root, "llm.sock");
  const [own, gateway, sidecar] = [await model(), await model(), await model({ socketPath })];
  const rules = [
    `group(gateway) -> http(${gateway.url}/v1), key(office)`,
    `group(sidecar) -> unix(${socketPath})`,
    "model(small-*) -> sidecar",
    "pname(cambium) && model(big) -> gateway",
    "dip(geoip:private) -> direct",
    "fallback: gateway",
  ];
  user.write(join(user.cambiumHome, "route"), rules.join("\r\n"));
  await user.run(PROGRAM, ["auth", "login", "openai", "--slot", "office"], { stdin: "office-key" });
  const env = { OPENAI_API_KEY: "own-key", OPENAI_BASE_URL: own.baseUrl("responses") };
  for (const id of ["plain", "big", "small-1"]) await user.run(PROGRAM, [...HI, "--model", id], { env });
  expect([own, gateway, sidecar].map(seen)).toEqual([
    ["responses plain Bearer own-key"],
    ["responses big Bearer office-key"],
    ["responses small-1 Bearer own-key"],
  ]);
  const { events } = await user.run(PROGRAM, ["provider", "route", "--model", "big", "--output", "json"], { env });
  expect(events).toMatchObject([{ target: "gateway", slot: "office", rule: `${user.cambiumHome}/route:4` }]);
});

test("a key follows neither a fallback to another provider nor a redirect to another host", async () => {
  const elsewhere = await model();
  const backup = await model({
    script: [{ fault: { type: "status", status: 307, headers: { location: `${elsewhere.url}/v1/chat/completions` } } }],
  });
  const server = await model({
    script: () => ({ fault: { type: "status", status: 429, code: "insufficient_quota" } }),
  });
  const user = scratch(
    { config: { fallback: ["deepseek/backup"] } },
    { "providers.json": { providers: [{ name: "deepseek", base_url: backup.baseUrl("chat"), api_key: "$BACKUP" }] } },
  );
  const { code } = await user.run(PROGRAM, HI, { server, wire: "responses", env: { BACKUP: "backup-key" } });
  expect([code, seen(backup), elsewhere.requests]).toEqual([1, ["chat backup Bearer backup-key"], []]);
});

test.each([
  ["openai_codex", "--browser"],
  ["github_copilot", "--device"],
])("%s signs in with %s, and two processes then share one refresh", async (name, flow) => {
  const oauth = await startOAuthServer();
  onTestFinished(oauth.close);
  const server = await model();
  const user = scratch(
    {},
    { "providers.json": { providers: [{ name, base_url: `${server.url}/v1`, model: "m", oauth: oauth.config }] } },
  );
  const login = user.start(PROGRAM, ["auth", "login", name, flow]);
  await login.waitForOutput(/http:\S+.*\n/);
  const back = await oauth.browse(String(/http:\S+/.exec(login.stderr)), {
    code: /code (\S+)\n/.exec(login.stderr)?.[1],
  });
  if (back) login.write(`${back}\n`);
  expect(await login.exited).toMatchObject({ code: 0, stdout: expect.stringContaining("Stored") });

  const slot = join(user.cambiumHome, "secrets/provider", name, "default");
  user.write(slot, JSON.stringify({ ...JSON.parse(user.read(slot)), expires_at: 1, renew_at: 1 }));
  const runs = await Promise.all([user.run(PROGRAM, HI), user.run(PROGRAM, HI)]);
  const token = JSON.parse(user.read(slot)).access_token;
  expect(runs.map(({ stdout }) => stdout)).toEqual(["Hello.\n", "Hello.\n"]);
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${token}`, `Bearer ${token}`]);
  expect([oauth.grants.slice(1), await oauth.isLive(token)]).toEqual([["refresh_token"], true]);
});
