import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { ViewMount } from "@cambium/protocol";
import { createScratch } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import { createFileView } from "../src/sandbox/index.ts";

function rig(more: ViewMount[] = [], cwd = "/workspace") {
  const scratch = createScratch({ git: false, files: { "docs/a.md": "a" } });
  onTestFinished(scratch.remove);
  const { project, home } = scratch;
  const mounts: ViewMount[] = [
    { source: project, target: "/workspace", mode: "rw" },
    { source: join(project, "docs"), target: "/docs", mode: "ro" },
    { source: home, target: "/home/agent", mode: "rw", kept: true },
    ...more,
  ];
  return { project, home, view: createFileView({ mounts, cwd, env: { HOME: "/home/agent" } }) };
}

test("paths mean what they mean in the sandbox, and the host's own names mean nothing", () => {
  const { project, home, view } = rig();
  expect(["a", "../docs/a.md", "~/x"].map((path) => view.resolve(path))).toEqual([
    `${project}/a`,
    `${project}/docs/a.md`,
    `${home}/x`,
  ]);
  for (const path of [project, "/workspace2/a", "/workspace/../etc/passwd"])
    expect(() => view.resolve(path)).toThrow("outside");
  expect([`${project}/docs/a.md`, `${home}/x`, "/etc"].map(view.show)).toEqual([
    "/workspace/docs/a.md",
    "/home/agent/x",
    undefined,
  ]);
});

test("one folder mounted twice has each mount's mode, and .git is never writable", () => {
  const { project, view } = rig();
  expect(view.resolve("/workspace/docs/a.md", "write")).toBe(`${project}/docs/a.md`);
  for (const path of ["/docs/a.md", ".git/config", "sub/.git/hooks/x"])
    expect(() => view.resolve(path, "write")).toThrow("read-only");
});

test("links are followed within the view", () => {
  const { project, home, view } = rig();
  mkdirSync(join(project, "in"));
  const links = { docs: "/docs", host: home, up: "../../..", loop: "loop" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(project, "in", name));
  expect(view.resolve("in/docs/a.md")).toBe(`${project}/docs/a.md`);
  expect(() => view.resolve("in/docs/a.md", "write")).toThrow("read-only");
  expect(() => view.resolve("in/host/x")).toThrow("outside");
  expect(() => view.resolve("in/up/x")).toThrow("outside");
  expect(() => view.resolve("in/loop")).toThrow("too many links");
});

test("a view that the sandbox could not show is refused with the cause", () => {
  const source = import.meta.dirname;
  expect(() => rig([{ source: `${source}/missing`, target: "/in", mode: "ro" }])).toThrow("does not exist");
  expect(() => rig([{ source, target: "/usr", mode: "ro" }])).toThrow("programs need");
  expect(() => rig([{ source, target: "/docs/new", mode: "ro" }])).toThrow("/docs is read-only");
  expect(() => rig([], "/docs/a.md")).toThrow("not a directory");
});
