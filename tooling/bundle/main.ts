// Bundles both programs into the `cambium` package, where they share every chunk that they have in common.
import { execFileSync } from "node:child_process";
import { globSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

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

rmSync(join(target, "dist"), { recursive: true, force: true });
await build({
  entryPoints: [
    { in: join(root, "apps/cli/src/main.ts"), out: "cambium" },
    { in: join(root, "apps/bot/src/main.ts"), out: "cambium-bot" },
    ...workers.map((file) => ({ in: file, out: basename(file, ".ts") })),
  ],
  outdir: join(target, "dist"),
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node24",
  jsx: "automatic",
  conditions: ["@cambium/source"],
  // The `main` of some packages, such as jsonc-parser, is a UMD file whose requires a bundler cannot see.
  mainFields: ["module", "main"],
  minifySyntax: true,
  minifyWhitespace: true,
  // The package's `dependencies` are the packages that hold binaries; everything else is bundled.
  external: [...Object.keys(manifest.dependencies), "react-devtools-core"],
  define: { "process.env.NODE_ENV": '"production"', BUILD_VERSION: JSON.stringify(version) },
  // Through `globalThis`, because a bundled module may declare a `process` of its own at the top level.
  banner: { js: 'const require = globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  logLevel: "warning",
});
