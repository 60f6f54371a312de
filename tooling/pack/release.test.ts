import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { createScratch } from "@cambium/testkit";
import { expect, test } from "vitest";
import { copyRepository } from "./clone.ts";
import { command } from "./command.ts";
import { LIBRARIES, PROGRAMS, ROOT, readManifest } from "./packages.ts";

test("the changesets give every published package one new version and a changelog", async (context) => {
  context.skip(readdirSync(join(ROOT, ".changeset")).length <= 2, "Nothing has changed since the last release.");
  await using scratch = createScratch({ git: false });
  const repository = await copyRepository(scratch);
  symlinkSync(join(ROOT, "node_modules"), join(repository, "node_modules"));
  await command(["changeset", "version"], repository, scratch.env());

  const folders = [PROGRAMS, ...LIBRARIES].map(({ folder }) => join(repository, relative(ROOT, folder)));
  const { version } = readManifest(folders[0]);
  expect(version).not.toBe(PROGRAMS.version);
  for (const folder of folders) {
    expect(readManifest(folder).version).toBe(version);
    expect(readFileSync(join(folder, "CHANGELOG.md"), "utf8")).toContain(`## ${version}\n`);
  }
});

test("an install from git gets the dependencies that the tarball has, and the Node that the tests ran under", async () => {
  const packed = JSON.parse(await command(["tar", "-xzOf", PROGRAMS.tarball, "package/package.json"]));
  const root = readManifest(ROOT);
  expect(root.dependencies).toEqual(packed.dependencies);
  expect(root.optionalDependencies).toEqual(packed.optionalDependencies);
  expect(new Set(Object.values(packed.optionalDependencies))).toEqual(new Set([root.devDependencies.node]));
});
