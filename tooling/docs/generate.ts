// Writes the reference pages that are made from the code. With --check it only says which are out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commandsPage } from "./commands.ts";
import { configSchema } from "./schema.ts";
import { settingsPage } from "./settings.ts";

const pages: Record<string, string> = {
  "docs/settings.md": settingsPage(),
  "docs/commands.md": await commandsPage(),
  "apps/cli/config.schema.json": configSchema(),
};

for (const [name, text] of Object.entries(pages)) {
  const file = join(import.meta.dirname, "../..", name);
  if (!process.argv.includes("--check")) writeFileSync(file, text);
  else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
    console.error(`${name} is out of date. Run "npm run docs".`);
    process.exitCode = 1;
  }
}
