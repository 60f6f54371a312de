import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAgent, setValue, updateAgent } from "../src/authoring/index.ts";
import { narrowed, readAgent, readLineage } from "../src/index.ts";
import { openQueue } from "../src/shared/queue.ts";
import { guarded } from "../src/tree/guarded.ts";
import { treeRig } from "./tree-rig.ts";

const mount = (source, mode) => ({ source, target: "/in", mode });
const share = (space, access) => ({ space, access });

function family() {
  const rig = treeRig();
  const docs = join(rig.base, "my docs");
  mkdirSync(join(docs, "inner"), { recursive: true });
  symlinkSync(rig.at("bin"), join(docs, "up"));
  createAgent(rig.tree, "lead", { mounts: [mount(docs, "ro")], shared: [share("a", "read")] }, []);
  createAgent(rig.tree, "sub", { parent: "lead" }, []);
  return { ...rig, docs };
}

test("an agent cannot be given a folder that its parent lacks, and nothing is written", () => {
  const { tree, docs, base, snapshot } = family();
  updateAgent(tree, "coder", { shared: [share("b", "read")] });
  const before = snapshot();
  for (const [draft, rule] of [
    [{ shared: [share("a", "write")] }, "shared:a write"],
    [{ shared: [share("*", "read")] }, "shared:* read"],
    [{ mounts: [mount(docs, "rw")] }, `mount:${docs} write`],
    [{ mounts: [mount(`${docs}2`, "ro")] }, `mount:${docs}2 read`],
    [{ mounts: [mount(join(docs, "up"), "ro")] }, `mount:${docs}/up read`],
  ]) {
    expect(() => updateAgent(tree, "sub", draft)).toThrow(`"allow lead_t ${rule}"`);
    expect(() => createAgent(tree, "new", { ...draft, parent: "sub" }, [])).toThrow(`"allow sub_t ${rule}"`);
  }
  expect(() => setValue(tree, "agent/sub.d/path", base, () => {})).toThrow(`mount:${base} read`);
  expect(() => updateAgent(tree, "coder", { parent: "lead" })).toThrow("shared:b read");
  expect(snapshot()).toEqual(before);
});

test("an agent can be given what its parent holds, or what the rule in the refusal grants", () => {
  const { tree, docs, read } = family();
  updateAgent(tree, "sub", { mounts: [mount(join(docs, "inner"), "ro")], shared: [share("a", "read")] });
  const policy = `${read("agent/lead.d/policy")}allow lead_t mount:${docs} write # for sub\n`;
  setValue(tree, "agent/lead.d/policy", policy, () => {});
  updateAgent(tree, "lead", { tools: ["fs.read"] });
  expect(updateAgent(tree, "sub", { mounts: [mount(docs, "rw")] })).toEqual(["mount"]);
});

test("under another's plan, an agent keeps only the folders that both hold", () => {
  const { tree, docs, base } = family();
  updateAgent(tree, "worker", {
    mounts: [mount(docs, "rw"), mount(base, "ro")],
    shared: [share("*", "write"), share("b", "read")],
  });
  expect(narrowed(tree, readAgent(tree, "worker"), readLineage(tree, "lead"))).toMatchObject({
    mounts: [mount(docs, "ro")],
    shared: [share("a", "read")],
  });
});

test.runIf(process.platform === "linux")("a folder that becomes a link while it is used leads nowhere else", () => {
  const { base, at } = treeRig();
  const outside = join(base, "outside");
  mkdirSync(outside);
  const folder = guarded(at("shared"), "one", "two");
  folder.make();
  folder.hold((held) => {
    renameSync(folder.path, at("shared/moved"));
    symlinkSync(outside, folder.path);
    writeFileSync(join(held, "file"), "");
  });
  for (const use of [() => folder.write("a", ""), () => folder.append("a", ""), () => folder.read("a")])
    expect(use).toThrow(/two is a link/);
  expect([readdirSync(outside), existsSync(at("shared/moved/file"))]).toEqual([[], true]);
});

test("a queue follows no link, and a named pipe does not hold it up", () => {
  const { tree, at } = treeRig();
  const queue = openQueue(tree, "s");
  symlinkSync(at("agent/coder.d/system.md"), at("shared/s/queue/pending/link"));
  expect(queue.claim(1)).toBeUndefined();
  writeFileSync(at("shared/s/queue/claimed/one"), "");
  execFileSync("mkfifo", [at("shared/s/queue/lease/one")]);
  expect(queue.recover).toThrow(/is not a file/);
  renameSync(at("shared/s/queue/done"), at("shared/s/old"));
  symlinkSync(at("tool"), at("shared/s/queue/done"));
  expect(() => queue.finish("one", "done")).toThrow(/done is a link/);
  expect(existsSync(at("tool/one"))).toBe(false);
});
