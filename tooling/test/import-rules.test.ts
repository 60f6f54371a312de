import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");

/** A small workspace in which every package may resolve every other, so that only the rules stand in the way. */
function workspace(sources: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "imports-"));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  mkdirSync(join(folder, "node_modules/@cambium"), { recursive: true });
  for (const [name, source] of Object.entries(sources)) {
    write(
      `packages/${name}/package.json`,
      JSON.stringify({ name: `@cambium/${name}`, exports: { "@cambium/source": "./src/index.ts" } }),
    );
    write(`packages/${name}/src/index.ts`, `${source}\nexport const value = 1;\nexport type Kind = 1;\n`);
    symlinkSync(join(folder, "packages", name), join(folder, "node_modules/@cambium", name));
  }
  return folder;
}

test("a forbidden import fails the check, and an allowed one does not", () => {
  const cwd = workspace({
    protocol: 'import "node:fs";',
    journal: 'import "@cambium/protocol";',
    core: 'import "@cambium/journal";',
    tools: 'import type { Kind } from "@cambium/journal";\nexport type Other = Kind;',
    cli: 'await import("@cambium/sdk");',
    sdk: 'import "@cambium/core";\nimport "../../journal/src/index.ts";',
  });
  const args = ["--config", join(root, "tooling/config/dependency-cruiser.js"), "packages"];
  const { status, stdout } = spawnSync(join(root, "node_modules/.bin/depcruise"), args, { cwd, encoding: "utf8" });

  expect(status).not.toBe(0);
  expect(
    [...stdout.matchAll(/error ([\w-]+): packages\/(\w+)/g)].map(([, rule, from]) => `${from} ${rule}`).sort(),
  ).toEqual([
    "cli library-imports-only-protocol",
    "core library-imports-only-protocol",
    "protocol protocol-does-no-io",
    "sdk only-through-package-exports",
    "tools library-imports-only-protocol",
  ]);
});
