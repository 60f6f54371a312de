import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { literalModel } from "../src/authoring/eve.ts";
import { bootstrap, createAgent, loadProfile, setValue, survey, updateAgent } from "../src/authoring/index.ts";
import * as agentfs from "../src/index.ts";
import { openQueue } from "../src/shared/queue.ts";
import { seeded, textOf, treeRig } from "./tree-rig.ts";

const { readAgent, list, resolveModel } = agentfs;
const set = (tree, path, value) => setValue(tree, path, value, () => {});

describe("bootstrap", () => {
  test("a survey writes nothing, and a second bootstrap touches nothing", () => {
    const { tree, installation, snapshot } = treeRig({ bootstrapped: false });
    const planned = survey(tree, installation);
    expect(snapshot()).toEqual([]);
    expect(bootstrap(tree, installation)).toEqual(planned);
    const before = snapshot();
    expect(bootstrap(tree, installation)).toEqual([]);
    expect(snapshot()).toEqual(before);
    expect(list(tree, "/ctx/model")).toEqual(["debug/echo", "default", "main", "route"]);
    expect(list(tree, "agent")).toEqual(["architect", "coder", "reviewer", "worker"]);
  });

  test("it follows a program that moved, and keeps what was edited, added or retired", () => {
    const { tree, installation, read, write, at } = treeRig();
    write("agent/coder.d/system.md", "Mine.");
    write("tool/fs.read", `${read("tool/fs.read")}# mine\n`);
    write("agent/base.d/model", "main");
    set(tree, "model/main", "debug/echo");
    rmSync(at("agent/worker.d/life"));
    expect(bootstrap(tree, { ...installation, program: ["/bin/echo", "it's $moved"] })).toEqual([
      { action: "update", path: "bin/ctx" },
      { action: "keep", path: "tool/fs.read" },
      { action: "create", path: "agent/worker.d/life" },
      { action: "retired", path: "agent/base" },
    ]);
    expect([read("agent/coder.d/system.md"), readlinkSync(at("model/main"))]).toEqual(["Mine.", "debug/echo"]);
    expect(read("tool/fs.read")).toContain("# mine");
    expect(execFileSync(at("model/main"), ["a b"], { encoding: "utf8" })).toBe(
      "it's $moved exec model/debug/echo a b\n",
    );
  });
});

test("a file that took the place of the link to the route table is reported, and is not set", () => {
  const { tree, installation, write, at } = treeRig();
  rmSync(at("model/route"));
  write("model/route", "fallback: direct");
  expect(bootstrap(tree, installation)).toEqual([{ action: "unlinked", path: "model/route" }]);
  expect(() => set(tree, "model/route", "")).toThrow(/not a link/);
});

describe("control files", () => {
  test.each([
    ["a/b", {}, /not a valid agent name/],
    ["x.d", {}, /not a valid agent name/],
    ["x", { model: "../../x" }, /is not a model/],
    ["x", { model: "nosuch" }, /names no model/],
    ["x", { parent: "agent:nobody" }, /no agent "nobody"/],
    ["x", { life: "forever" }, /owned or detached/],
    ["x", { tools: ["a\nallow"] }, /not a valid tool name/],
    ["x", { shared: [{ space: "../up", access: "read" }] }, /not a valid shared space name/],
  ])("a new agent %s with %j is refused, and nothing is written", (name, draft, message) => {
    const { tree, snapshot } = treeRig();
    const before = snapshot();
    expect(() => createAgent(tree, name, draft, ["/bin/true"])).toThrow(message);
    expect(snapshot()).toEqual(before);
  });

  test("a new label takes the agent's rules along, and leaves comments and others' rules", () => {
    const { tree, write, read } = treeRig();
    write(
      "agent/coder.d/policy",
      "\ufeff# why\r\nallow other_t tool:shell.exec execute\r\nallow coder_t tool:fs.read execute\r\n",
    );
    expect(updateAgent(tree, "coder", { label: "new_t" })).toEqual(["label", "policy"]);
    expect(read("agent/coder.d/policy")).toBe(
      "# why\nallow other_t tool:shell.exec execute\nallow new_t tool:fs.read execute\n",
    );
    expect(readAgent(tree, "coder").tools).toEqual(["fs.read"]);
  });

  test("set refuses what the file's reader would, and what is not the user's to set", () => {
    const { tree, snapshot } = treeRig();
    const before = snapshot();
    for (const [path, value, message] of [
      ["agent/coder.d/policy", "allow everything", /policy:1: expected/],
      ["agent/coder.d/mount", "docs /docs ro", /mount:1: expected/],
      ["agent/architect.d/parent", "agent:coder", /circle: architect → coder → architect/],
      ["agent/coder.d/pid", "1", /written by/],
      ["agent/coder.d/sytem.md", "x", /no control file/],
      ["agent/coder.d/system.md", "x".repeat(2 ** 20), /larger than 1 MiB/],
      ["model/debug", "openai/x", /not an alias/],
      ["bin/ctx", "x", /cannot be set/],
      ["shared/../../x", "x", /outside the tree/],
    ])
      expect(() => set(tree, path, value), path).toThrow(message);
    expect(snapshot()).toEqual(before);
  });

  test("set moves an alias, changes a mode, and writes through the link to the route table", () => {
    const { tree, installation, at } = treeRig();
    expect(resolveModel(tree, "main")).toEqual({});
    set(tree, "model/main", "openrouter/meta/llama:free");
    expect(resolveModel(tree, "main")).toEqual({ provider: "openrouter", model: "meta/llama:free" });
    set(tree, "agent/coder.d/perm", "600");
    expect(readAgent(tree, "coder").perm).toEqual({ read: true, write: true, shell: false });
    set(tree, "model/route", "fallback: direct");
    expect(readFileSync(installation.routeFile, "utf8")).toBe("fallback: direct\n");
    symlinkSync("loop", at("model/loop"));
    expect(() => resolveModel(tree, "loop")).toThrow(/leads back to itself/);
  });

  test("an agent with a stale pid is dead, and is not counted among its parent's children", () => {
    const { tree } = treeRig();
    agentfs.writeState(agentfs.agentPaths(tree, "coder"), "busy", spawnSync("true").pid);
    agentfs.writeState(agentfs.agentPaths(tree, "worker"), "ready", process.pid);
    updateAgent(tree, "reviewer", { model: "debug/echo", life: "detached" });
    expect(agentfs.processLines(tree)).toEqual([
      "architect [idle]",
      "  coder [dead]",
      "  reviewer [idle] model=debug/echo life=detached",
      `  worker [ready] pid=${process.pid}`,
    ]);
    expect(agentfs.statusLines(tree, "architect")).toContain("children=2");
  });

  test("any text is read as grants and mounts that survive being written again, or is refused by its line", () => {
    const random = seeded(7);
    const pieces = [
      "allow a_t tool:x execute",
      "allow a_t shared:s write",
      "/a b\t/c\tro",
      "/a /b rw",
      "\n",
      "\n",
      "#",
      " ",
      "/",
      "é",
    ];
    const kinds = [
      [(text) => agentfs.parseGrants(text, "f", "a_t"), (grants) => agentfs.formatGrants(grants, "a_t")],
      [(text) => agentfs.parseMounts(text, "f"), agentfs.formatMounts],
    ];
    for (let round = 0; round < 2000; round++) {
      const [parse, format] = kinds[round % 2];
      let parsed: unknown;
      try {
        parsed = parse(textOf(random, pieces, 4));
      } catch (error) {
        expect(error.message).toMatch(/^f:\d+: expected/);
        continue;
      }
      expect(parse(format(parsed))).toEqual(parsed);
    }
  });
});

describe("profiles", () => {
  const load = (from, cwd) => loadProfile(from, { cwd, folders: [], parse: async (_, text) => JSON.parse(text) });

  test("a misspelt key is named beside the right ones", async () => {
    const { tree, write } = treeRig({ bootstrapped: false });
    write("p/agent.json", '{"modle": "a/b"}');
    await expect(load("p", tree.root)).rejects.toThrow(/"modle".*The keys are .*model/);
  });

  test("an empty profile is refused, and an emptied list of tools grants none", async () => {
    const { tree, write } = treeRig({ bootstrapped: false });
    write("empty.json", "{}");
    write("bare.json", '{"tools": null, "model": null}');
    await expect(load("empty.json", tree.root)).rejects.toThrow(/is empty/);
    expect((await load("bare.json", tree.root)).draft).toEqual({ tools: [] });
  });

  test("an Eve project cannot link its instructions to a file outside it", async () => {
    const { tree, write, at } = treeRig({ bootstrapped: false });
    write("notes.txt", "private");
    write("eve/agent/agent.ts", "");
    symlinkSync(at("notes.txt"), at("eve/agent/instructions.md"));
    await expect(load("eve", tree.root)).rejects.toThrow(/link out of the project/);
  });

  test.each([
    ['{ compaction: { model: "a/small" }, model: "a/large" }', "a/large"],
    ['{ model: pick(), compaction: { model: "a/small" } }', undefined],
    ['{ model: "a/" + size }', undefined],
    ["{ 'model': `a/b` as const }", "a/b"],
  ])("the model of %s is %s", (source, model) => expect(literalModel(source)).toBe(model));

  test("no comment or string around an Eve model changes which is read", () => {
    const random = seeded(11);
    const noise = [
      '// , model: "x/y",\n',
      '/* { model: "x/y" } */',
      "url: 'http://h/*}',",
      'a: "\\", model: \\"x/y\\",",',
      "t: `{\n`,",
      " ",
    ];
    for (let round = 0; round < 500; round++)
      expect(literalModel(`f({${textOf(random, noise, 5)}model: "a/b",${textOf(random, noise, 5)}})`)).toBe("a/b");
  });
});

test("a queue's item is claimed once, comes back only when its lease has run out, and ends once", () => {
  const { tree, at, read } = treeRig({ bootstrapped: false });
  const queue = openQueue(tree, "work");
  for (const name of ["a", "b", "c"]) queue.put(name, name);
  expect(() => queue.put("again", "a")).toThrow(/has an item "a"/);
  renameSync(at("shared/work/queue/pending/a"), at("shared/work/queue/claimed/a"));
  expect([queue.claim(-5), queue.claim(60), queue.claim(60)]).toEqual([
    ...["b", "c"].map((name) => join(at("shared/work/queue/claimed"), name)),
    undefined,
  ]);
  expect(queue.recover()).toEqual(["b"]);
  queue.finish("c", "done", "fine");
  expect(() => queue.finish("c", "failed")).toThrow(/"c" is done/);
  expect(queue.list().map(({ name, state }) => `${name} ${state}`)).toEqual(["b pending", "a claimed", "c done"]);
  expect([read("shared/work/queue/done/c.result"), existsSync(at("shared/work/queue/lease/c"))]).toEqual([
    "fine\n",
    false,
  ]);
});
