// Usage: npm run bench -- NAME [ARGUMENT…]
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const [name = "", ...args] = process.argv.slice(2);
const names = readdirSync(import.meta.dirname).flatMap((file) =>
  file.endsWith(".ts") && file !== "run.ts" ? [file.slice(0, -3)] : [],
);

if (names.includes(name)) {
  const script = join(import.meta.dirname, `${name}.ts`);
  process.exitCode =
    spawnSync(process.execPath, [...process.execArgv, script, ...args], { stdio: "inherit" }).status ?? 1;
} else {
  console.error(`Name a benchmark: npm run bench -- ${names.join(" | ")}`);
  process.exitCode = 2;
}
