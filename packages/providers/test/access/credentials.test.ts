import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createAccess, findPreset, installPreset, listPresets, openAuth } from "../../src/access/index.ts";
import { PROVIDERS } from "../../src/catalog.ts";
import { type Home, makeHome, providersFile } from "./home.ts";

const keyOf = async (home: Home, provider = "openai"): Promise<string | undefined> =>
  (await createAccess(home).connect({ provider, model: "m" })).apiKey;

async function storeKey(home: Home, provider: string, key: string, slot?: string) {
  return (await openAuth(home)).login({
    provider,
    slot,
    method: "api_key",
    dialog: { visit() {}, askKey: async () => key },
  });
}

describe("a provider's key", () => {
  const shared = {
    ".config/agent/providers.json": {
      providers: [{ name: "openai", base_url: "ignored", api_key: "shared", models: [1] }],
    },
  };
  const stored = { ...shared, "data/secrets/provider/openai/default": "stored\r\n" };
  const listed = { ...stored, ...providersFile({ name: "openai", api_key: "$WORK_KEY" }) };

  test("comes from the environment, providers.json, the store and the shared file, in that order", async () => {
    const env = { WORK_KEY: "listed", OPENAI_API_KEY: "exported" };
    expect(await keyOf(makeHome(listed, { env, settings: { provider: "openai", api_key: "general" } }))).toBe(
      "general",
    );
    expect(await keyOf(makeHome(listed, { env }))).toBe("exported");
    expect(await keyOf(makeHome(listed, { env: { WORK_KEY: "listed" } }))).toBe("listed");
    expect(await keyOf(makeHome(listed))).toBe("stored");
    expect(await keyOf(makeHome(shared))).toBe("shared");
  });

  test("is found in a shared file that has been moved", async () => {
    const home = makeHome({ "keys.json": { providers: [{ name: "openai", api_key: "moved" }] } });
    expect(await keyOf({ ...home, env: { AXON_PROVIDERS_PATH: join(home.root, "keys.json") } })).toBe("moved");
  });

  test("is not read from the home by an embedded session", async () => {
    const access = createAccess({ ...makeHome(listed), dirs: undefined });
    await expect(access.connect({ provider: "openai", model: "m" })).rejects.toThrow(
      "No key for openai. Set OPENAI_API_KEY.",
    );
  });

  test("that reads an unset variable is reported by the variable's name", async () => {
    await expect(keyOf(makeHome(providersFile({ name: "openai", api_key: "$WORK_KEY" })))).rejects.toThrow(
      /providers\.json reads \$WORK_KEY, which is not set/,
    );
  });

  test("goes to that provider's endpoint and no other, whichever provider the session began with", async () => {
    const remote = Object.entries(PROVIDERS).filter(([, row]) => row.baseUrl);
    const env = Object.fromEntries(remote.map(([name, row]) => [`${row.envPrefixes[0]}_API_KEY`, `key of ${name}`]));
    for (const [first] of remote) {
      const access = createAccess({ env, settings: { api_key: "general" } });
      await access.select({ flags: { provider: first, model: "m", baseUrl: "https://gateway.test" } });
      for (const [provider, { baseUrl }] of remote) {
        const expected =
          provider === first
            ? { baseUrl: "https://gateway.test", apiKey: "general" }
            : { baseUrl, apiKey: `key of ${provider}` };
        expect(await access.connect({ provider, model: "m" })).toMatchObject(expected);
      }
    }
  });

  test("for a gateway falls back to OPENAI_API_KEY, unless that belongs to another host", async () => {
    const env = { OPENAI_COMPATIBLE_BASE_URL: "https://gateway.test/v1", OPENAI_API_KEY: "openai" };
    expect(await keyOf(makeHome({}, { env: { ...env, OPENAI_COMPATIBLE_API_KEY: "own" } }), "openai_compatible")).toBe(
      "own",
    );
    expect(await keyOf(makeHome({}, { env }), "openai_compatible")).toBe("openai");
    expect(
      await keyOf(makeHome({}, { env: { ...env, OPENAI_BASE_URL: "https://other.test" } }), "openai_compatible"),
    ).toBeUndefined();
  });

  test("is known for masking and kept from commands, also when another provider is in use", async () => {
    const files = {
      ...stored,
      ...providersFile({ name: "acme", api_key: "$ACME", headers: { "x-auth": "header", "x-team": "plain" } }),
    };
    const env = { ACME: "acme", GROQ_API_KEY_OFFICE: "office", COPY: "general-key", EDITOR: "vi" };
    const access = createAccess(makeHome(files, { env, settings: { provider: "debug", api_key: "general-key" } }));
    await access.select();
    expect(access.secrets().sort()).toEqual(["acme", "general-key", "header", "office", "stored"]);
    expect(
      access
        .secretVariables()
        .filter((name) => name in env)
        .sort(),
    ).toEqual(["ACME", "COPY", "GROQ_API_KEY_OFFICE"]);
  });
});

describe("providers.json", () => {
  const text = '// Work\r\n{ "providers": [\r\n  { "name": "openai", "api_key": "k", },\r\n] }\r\n';

  test.each([
    ["a BOM", Buffer.from(`\uFEFF${text}`)],
    ["UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
  ])("is read with comments, trailing commas, CRLF and %s", async (_, bytes) => {
    expect(await keyOf(makeHome({ "config/providers.json": bytes }))).toBe("k");
  });

  test("gives way to the file that providers_file names, which must exist", async () => {
    const home = makeHome({ ...providersFile({ name: "openai", api_key: "usual" }), "work.json": text });
    const naming = (name: string): Home => ({ ...home, settings: { providers_file: join(home.root, name) } });
    expect(await keyOf(naming("work.json"))).toBe("k");
    await expect(keyOf(naming("absent.json"))).rejects.toThrow(/providers_file names .*absent\.json/);
  });

  test.each([
    [
      '{ "providers": [\n{ "name": "a" "api_key": "hunter2" }] }',
      /providers\.json:2: not valid JSON \(comma expected\)\.$/,
    ],
    ['{ "openai": "hunter2" }', /expected \{ "providers"/],
    ['{ "providers": [{ "name": "a", "wire": "soap" }] }', /providers\[0\]\.wire: .*"chat"/],
    ['{ "providers": [{ "name": "../a" }] }', /providers\[0\]\.name/],
    ['{ "providers": [{ "name": "a", "oauth": { "clientId": "x" } }] }', /clientId/],
    [
      '{ "providers": [{ "name": "openai", "baseURL": "x" }] }',
      /providers\[0\]\.baseURL: write this key as "base_url"/,
    ],
    ['{ "providers": [{ "name": "openai", "api_base": "x" }] }', /write this key as "base_url"/],
    ['{ "providers": [{ "name": "gemini" }, { "name": "google" }] }', /"google" twice/],
    [" ".repeat(2 ** 20 + 1), /larger than 1 MB/],
  ])("is refused with the place of its fault (%#)", async (content, message) => {
    await expect(keyOf(makeHome({ "config/providers.json": content }))).rejects.toThrow(message);
  });
});

describe("the secret store", () => {
  test("keeps each slot apart, in files and folders that only the owner can open", async () => {
    const home = makeHome();
    await Promise.all([
      storeKey(home, "openai", ' "home"\n'),
      storeKey(home, "codex", "work", "office"),
      storeKey(home, "gemini", "g"),
    ]);
    expect([await keyOf(home), await keyOf(home, "google")]).toEqual(["home", "g"]);
    const paths = readdirSync(home.dirs.data, { recursive: true, encoding: "utf8" });
    expect(paths).toContain("secrets/provider/openai/office");
    expect(paths.filter((path) => statSync(join(home.dirs.data, path)).mode & 0o077)).toEqual([]);
  });

  test("is followed by a running session through a login and a logout", async () => {
    const home = makeHome();
    const access = createAccess(home);
    const model = await access.select({ flags: { provider: "openai" } });
    await storeKey(home, "openai", "new");
    expect((await access.connect(model)).apiKey).toBe("new");
    expect(access.secrets()).toContain("new");
    expect(await (await openAuth(home)).logout("openai")).toMatchObject({ removed: true });
    await expect(access.connect(model)).rejects.toThrow('run "cambium auth login openai"');
  });

  test("says when the environment outranks what was just stored", async () => {
    expect(await storeKey(makeHome({}, { env: { OPENAI_API_KEY: "o" } }), "openai", "k")).toMatchObject({
      shadowedBy: "OPENAI_API_KEY",
    });
  });

  test("keeps the old key when the new one or its slot is refused", async () => {
    const home = makeHome();
    await storeKey(home, "openai", "old");
    for (const key of ["", "two\nlines", "export K=v", "$KEY", "ké"])
      await expect(storeKey(home, "openai", key)).rejects.toMatchObject({ code: "config" });
    await expect(storeKey(home, "openai", "k", "../default")).rejects.toThrow("cannot name a provider or a slot");
    expect(await keyOf(home)).toBe("old");
  });

  test("refuses a slot that others can read, or that is damaged, and lets a logout clear it", async () => {
    const home = makeHome({ "data/secrets/provider/groq/default": '{"access_token":"hunter2' });
    chmodSync((await storeKey(home, "openai", "k")).path, 0o644);
    await expect(keyOf(home)).rejects.toThrow("chmod 600");
    await expect(keyOf(home, "groq")).rejects.toThrow(/^(?!.*hunter2).*is damaged\. Run "cambium auth login groq"/);
    const auth = await openAuth(home);
    await auth.logout("groq");
    expect(await auth.status("groq")).toEqual([{ provider: "groq", slot: "default", state: "unconfigured" }]);
  });
});

describe("installing a preset", () => {
  test("changes no provider's connection, also when all are installed at once", async () => {
    const presets = listPresets().filter((preset) => preset.base_url);
    const home = makeHome({}, { env: Object.fromEntries(presets.map(({ key_variables }) => [key_variables[0], "k"])) });
    const connections = () =>
      Promise.all(presets.map(({ name }) => createAccess(home).connect({ provider: name, model: "m" })));
    const before = await connections();
    await Promise.all(presets.map((preset) => installPreset(home, preset)));
    expect(JSON.parse(readFileSync(join(home.dirs.config, "providers.json"), "utf8")).providers).toHaveLength(
      presets.length,
    );
    expect(await connections()).toEqual(before);
  });

  test("does not move a resumed session off its endpoint", async () => {
    const home = makeHome();
    await installPreset(home, findPreset("openai"));
    const saved = { provider: "openai", model: "m", baseUrl: "https://gateway.test/v1" };
    expect(await createAccess(home).select({ saved })).toEqual(saved);
  });

  test("keeps the user's comments, values and link", async () => {
    const home = makeHome({
      "config/real.json": '{\n  // Mine\n  "providers": [{ "name": "codex", "api_key": "k" }]\n}\n',
    });
    const path = join(home.dirs.config, "providers.json");
    symlinkSync("real.json", path);
    expect(await installPreset(home, findPreset("openai"))).toEqual({ path, outcome: "unchanged" });
    expect(await installPreset(home, findPreset("codex"), { model: "m" })).toEqual({ path, outcome: "updated" });
    expect(await installPreset(home, findPreset("github-copilot"), { clientId: "id" })).toEqual({
      path,
      outcome: "installed",
    });
    expect(readFileSync(path, "utf8")).toContain("// Mine");
    expect(lstatSync(path).isSymbolicLink()).toBe(true);
    expect([await createAccess(home).select(), await keyOf(home)]).toEqual([{ provider: "openai", model: "m" }, "k"]);
  });

  test("leaves a file that it cannot read as it is", async () => {
    const home = makeHome({ "config/providers.json": "{ broken" });
    await expect(installPreset(home, findPreset("groq"))).rejects.toThrow("providers.json:1");
    expect(readFileSync(join(home.dirs.config, "providers.json"), "utf8")).toBe("{ broken");
  });
});
