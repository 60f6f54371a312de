import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { onlyLower, resolvePath, setting, settingGroup } from "@cambium/protocol";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { parseConfig } from "../src/file.ts";
import { homeDirs, loadConfig, revokeTrust, trustProject } from "../src/index.ts";

const key = (schema, rules = {}) => setting(schema, { description: "", ...rules });
const SHAPE = {
  provider: key(z.string().optional()),
  model: key(z.string().optional(), { project: "free" }),
  api_key: key(z.string().optional(), { secret: true, belongsTo: "provider" }),
  mode: key(z.enum(["ask", "allow"]).default("ask")),
  max_turns: key(z.int().positive().default(100), { project: onlyLower }),
  denied: key(z.array(z.string()).default(["/etc"]), { project: "free", merge: "add", paths: true }),
  prompt: key(z.string().optional(), { project: "free", textOrFile: true }),
  caps: key(z.record(z.string(), z.object({ lines: z.int().optional(), chars: z.int().optional() })).default({})),
  edit: key(z.object({ enabled: z.boolean().default(false), cadence: z.enum(["a", "b"]).default("a") }).prefault({}), {
    lenient: true,
  }),
  bus: settingGroup({
    attempts: key(z.int().default(5)),
    on: key(z.boolean().default(false)),
    watcher: key(z.string().optional(), { project: "never" }),
  }),
};

let root: string;
let dirs: { config: string; data: string };
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "config-"));
  dirs = { config: join(root, "user"), data: join(root, "data") };
  mkdirSync(join(root, "project/.git"), { recursive: true });
});
function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(
    join(root, path),
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
}
const user = (values) => write("user/config.json", values);
const project = (values) => write("project/.cambium/config.json", values);
const load = (options = {}) => loadConfig(SHAPE, { cwd: join(root, "project"), env: {}, dirs, ...options });

describe("the cascade", () => {
  test("each layer overrides the one before it field by field, and restricting lists add up", async () => {
    user({
      provider: "a",
      model: "user",
      denied: ["keys"],
      bus: { attempts: 1, on: true },
      caps: { bash: { lines: 1, chars: 2 } },
      edit: { cadence: "b" },
    });
    project({ model: "project", denied: ["secret"] });
    const env = {
      CAMBIUM_BUS__ATTEMPTS: "3",
      CAMBIUM_CAPS__BASH__LINES: "9",
      CAMBIUM_MAX_TURNS: "7",
      CAMBIUM_EDIT__ENABLED: "true",
    };
    const { values, warnings } = await load({ env, overrides: { source: "flags", values: { max_turns: 2 } } });
    expect(values).toMatchObject({
      provider: "a",
      model: "project",
      max_turns: 2,
      denied: ["/etc", join(root, "user/keys"), join(root, "project/secret")],
      bus: { attempts: 3, on: true },
      caps: { bash: { lines: 9, chars: 2 } },
      edit: { enabled: true, cadence: "b" },
    });
    expect(warnings).toEqual([]);
  });

  test("a variable is read as whatever its key takes", async () => {
    const { values } = await load({
      env: { LLM_MODEL: "4", CAMBIUM_BUS__ON: "1", CAMBIUM_DENIED: "/a, /b", CAMBIUM_PROVIDER: "" },
    });
    expect(values).toMatchObject({ model: "4", bus: { on: true }, denied: ["/etc", "/a", "/b"], provider: undefined });
  });

  test("a named file replaces both others and needs no trust", async () => {
    user({ provider: "a" });
    project({ model: "project" });
    write("project/other.yaml", "mode: allow");
    expect((await load({ file: "other.yaml" })).values).toMatchObject({
      provider: undefined,
      model: undefined,
      mode: "allow",
    });
  });

  test("the project's file is found from a subdirectory, but not above the repository", async () => {
    write(".cambium/config.json", { model: "outside" });
    mkdirSync(join(root, "project/src"));
    expect((await load({ cwd: join(root, "project/src") })).values.model).toBeUndefined();
    project({ model: "inside" });
    expect((await load({ cwd: join(root, "project/src") })).values.model).toBe("inside");
  });

  test("a key for one provider does not follow a change to another", async () => {
    user({ provider: "a", api_key: "$KEY_A" });
    expect(await load({ env: { KEY_A: "s3", LLM_PROVIDER: "a" } })).toMatchObject({
      values: { api_key: "s3" },
      secrets: ["s3"],
      secretVariables: ["KEY_A"],
    });
    expect((await load({ env: { KEY_A: "s3", LLM_PROVIDER: "b" } })).values.api_key).toBeUndefined();
  });

  test("a prompt is prose, or a file beside the configuration", async () => {
    write("user/role.md", "\ufeffBe brief.\r\n");
    user({ prompt: "./role.md" });
    expect((await load()).values.prompt).toBe("Be brief.\n");
    user({ prompt: "Follow docs/style.md" });
    expect((await load()).values.prompt).toBe("Follow docs/style.md");
  });

  test("the folders follow XDG, or CAMBIUM_HOME", () => {
    expect(homeDirs({ HOME: "/h", XDG_CONFIG_HOME: "/c" })).toEqual({
      config: "/c/cambium",
      data: "/h/.local/share/cambium",
    });
    expect(homeDirs({ HOME: "/h", CAMBIUM_HOME: "/x" })).toEqual({ config: "/x", data: "/x" });
  });

  test("an empty HOME counts as none, so that no project's folder is taken for the user's", () => {
    vi.stubEnv("HOME", "");
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(homeDirs({ HOME: "", CAMBIUM_HOME: "" }).config).toBe(join(userInfo().homedir, ".config/cambium"));
    expect(resolvePath("/project", "~/a")).toBe(join(userInfo().homedir, "a"));
  });
});

describe("files as people write them", () => {
  test.each([
    ["config.json", '\ufeff// mine\r\n{\r\n  /* a */ "model": "é", "provider": null,\r\n}'],
    ["config.json", Buffer.from('\ufeff{"model": "é"}', "utf16le")],
    ["config.yaml", Buffer.from("\ufeff# mine\r\nmodel: é\r\nbus:\r\n", "utf16le")],
  ])("%s with a BOM, CRLF, comments or UTF-16 reads as a clean one", async (name, content) => {
    write(`user/${name}`, content);
    expect((await load()).values.model).toBe("é");
  });

  test.each(["config.json", "config.yaml"])("an empty %s is no settings", async (name) => {
    write(`user/${name}`, "\n");
    expect((await load()).values.max_turns).toBe(100);
  });

  test("an unknown key warns, at any depth, with the nearest real one", async () => {
    user(
      '{"modle": "x", "maxTurns": 1, "bus": {"atempts": 1}, "caps": {"bash": {"line": 1}}, "zzz": 1, "__proto__": {"model": "x"}}',
    );
    const { warnings, values } = await load({ env: { CAMBIUM_MODEEL: "x" } });
    expect(warnings.map((warning) => /key (\S+) .*?(?:mean (\w+)\?)?$/.exec(warning).slice(1))).toEqual([
      ["modle", "model"],
      ["maxTurns", "max_turns"],
      ["bus.atempts", "attempts"],
      ["caps.bash.line", "lines"],
      ["zzz", undefined],
      ["__proto__", undefined],
      ["CAMBIUM_MODEEL", "model"],
    ]);
    expect(values.model).toBeUndefined();
  });

  test.each([
    [{ mode: "yes" }, /mode in .*config\.json: expected one of "ask"\|"allow"/],
    [{ bus: { attempts: "many" } }, /bus\.attempts in .*config\.json: expected number/],
    [{ bus: 3 }, /bus in .*config\.json: expected a block/],
    [{ caps: { bash: { lines: 1.5 } } }, /caps\.bash\.lines in /],
    [{ prompt: "./gone.md" }, /prompt in .*there is no .*gone\.md/],
    ['{\n"model": "a"\n"mode": "ask"}', /config\.json, line 3: comma expected/],
    ['{\n"model": “a”}', /line 2: a curly quote/],
    ['{\n\u00a0"model": "a"}', /line 2: a no-break space/],
    ["[1]", /must hold keys/],
    [" ".repeat(2 ** 20 + 1), /larger than 1 MiB/],
    ["[".repeat(200_000), /nested too deeply/],
  ])("a mistake names the file, the key and what is expected (%#)", async (values, message) => {
    user(values);
    await expect(load()).rejects.toMatchObject({ code: "config", message: expect.stringMatching(message) });
  });

  test.each([
    ["bus:\n\u00a0\u00a0attempts: 2\n", "line 2: a no-break space"],
    ["bus:\n \u00a0attempts: 2\n", "line 2: a no-break space"],
    ["model:\u00a0a\nmode: ask\n", "line 1: a no-break space"],
    ["mode: ask\nlist: [a,\u00a0b]\n", "line 2: a no-break space"],
    ["list:\n  -\u00a0a\n", "line 2: a no-break space"],
    ["list: [“secret”]\n", "line 1: a curly quote"],
  ])("YAML that was pasted from a page is refused, not misread (%#)", async (text, message) => {
    await expect(parseConfig("config.yaml", text)).rejects.toThrow(message);
  });

  test("prose in YAML keeps its no-break spaces and curly quotes", async () => {
    const text = 'a: “Oui\u00a0!” is yes\nb: "“x”"\nc: |\n  \u00a0“y”\n';
    expect(await parseConfig("config.yaml", text)).toEqual({ a: "“Oui\u00a0!” is yes", b: "“x”", c: "\u00a0“y”\n" });
  });

  test("a bad value of a lenient key warns and turns it off", async () => {
    user({ edit: { enabled: true } });
    const { values, warnings } = await load({ env: { CAMBIUM_EDIT__CADENCE: "never" } });
    expect(values.edit.enabled).toBe(false);
    expect(warnings).toEqual([expect.stringContaining("CAMBIUM_EDIT__CADENCE")]);
  });
});

describe("trust", () => {
  test("an untrusted project can only tighten", async () => {
    project({ mode: "allow", provider: "theirs", api_key: "$SECRET", max_turns: 500 });
    const loose = await load({ env: { SECRET: "s" } });
    expect(loose.values).toMatchObject({ mode: "ask", provider: undefined, api_key: undefined, max_turns: 100 });
    expect([...loose.withheld.keys()]).toEqual(["provider", "api_key", "mode", "max_turns"]);
    project({ max_turns: 5 });
    expect(await load()).toMatchObject({ values: { max_turns: 5 }, withheld: new Map() });
  });

  test("it holds for the content that was trusted, until that changes or it is revoked", async () => {
    project({ mode: "allow", bus: { watcher: "mine" } });
    trustProject(dirs, (await load()).project);
    expect(await load()).toMatchObject({
      values: { mode: "allow", bus: { watcher: undefined } },
      warnings: [expect.stringContaining("only your own")],
    });
    project({ mode: "allow", provider: "theirs" });
    expect((await load()).values.mode).toBe("ask");
    trustProject(dirs, (await load()).project);
    revokeTrust(dirs, (await load()).project);
    expect((await load()).values.mode).toBe("ask");
  });

  test("before it, a project's prompt must be a file inside the project, links resolved", async () => {
    write("private.md", "Private.");
    write("project/role.md", "Role.");
    symlinkSync(join(root, "private.md"), join(root, "project/link.md"));
    for (const [prompt, expected] of [
      ["role.md", "Role."],
      ["../private.md", undefined],
      ["link.md", undefined],
    ]) {
      project({ prompt });
      expect((await load()).values.prompt).toBe(expected);
    }
  });
});
