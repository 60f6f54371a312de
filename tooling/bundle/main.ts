// Bundles both programs into the `cambium` package, where they share every chunk that they have in common.
import { execFileSync } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { rolldown } from "rolldown";
import { bareClient } from "./bare-client.ts";
import { inkAtOnce } from "./ink-at-once.ts";
import { licencesOf } from "./licences.ts";
import { addLoader } from "./loader.ts";
import { spareFetch } from "./spare-fetch.ts";
import { sqliteAddon } from "./sqlite-addon.ts";
import { startGroups } from "./start-groups.ts";

const root = join(import.meta.dirname, "../..");
const target = join(root, "apps/cli");
const manifest: { version: string; dependencies: Record<string, string> } = JSON.parse(
  readFileSync(join(target, "package.json"), "utf8"),
);

function commit(): string {
  try {
    return execFileSync("git", ["rev-parse", "--short", "HEAD"], { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return "unknown";
  }
}

// A `*.worker.ts` file runs as a process of its own. It is looked for beside the code that starts it, so dist/ is flat.
const workers = globSync(join(root, "packages/*/src/**/*.worker.ts"));
const version = `${manifest.version} (${commit()}, built ${new Date().toISOString().slice(0, 10)})`;

// The package's `dependencies` are the packages that hold binaries; everything else is bundled.
const unbundled = Object.keys(manifest.dependencies).filter((name) => name !== "better-sqlite3");

await using bundle = await rolldown({
  input: {
    cambium: join(root, "apps/cli/src/main.ts"),
    "cambium-bot": join(root, "apps/bot/src/main.ts"),
    ...Object.fromEntries(workers.map((file) => [basename(file, ".ts"), file])),
  },
  cwd: root,
  platform: "node",
  preserveEntrySignatures: false,
  resolve: {
    conditionNames: ["@cambium/source", "node", "default"],
    // The `main` of some packages, such as jsonc-parser, is a UMD file whose requires a bundler cannot see.
    mainFields: ["module", "main"],
  },
  external: (id) => unbundled.some((name) => id === name || id.startsWith(`${name}/`)),
  transform: {
    target: "node24",
    jsx: "react-jsx",
    define: { "process.env.NODE_ENV": '"production"', BUILD_VERSION: JSON.stringify(version) },
  },
  plugins: [bareClient(), inkAtOnce(), spareFetch(), sqliteAddon()],
  checks: { ineffectiveChunkOptimization: false, ineffectiveDynamicImport: false, pluginTimings: false },
});
// CommonJS, because V8 takes bytecode that was made ahead of time only for scripts: see loader/load.ts.
const form = { format: "cjs", dynamicImportInCjs: false, entryFileNames: "[name]-[hash].js" } as const;
const { output } = await bundle.generate(form);
const written = await bundle.write({
  ...form,
  dir: join(target, "dist"),
  cleanDir: true,
  // The sources are modules, and count on strict mode. The second statement does nothing: without it, publint takes a
  // chunk for an ES module if one of its strings holds the word "export".
  postBanner: '"use strict";module.exports;',
  // Stack traces keep their names. One character outside ASCII would make Node decode a whole chunk into UTF-16.
  minify: { mangle: { keepNames: { function: true, class: true } } },
  charset: "ascii",
  comments: { legal: true, annotation: false, jsdoc: false },
  codeSplitting: { groups: startGroups(output), includeDependenciesRecursively: false },
});
await addLoader(join(target, "dist"), written.output);
// With "LICENSE" in this name, pnpm would leave the project's own licence out of the tarball.
writeFileSync(join(target, "dist/THIRD-PARTY-NOTICES.txt"), licencesOf(output));
