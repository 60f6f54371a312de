import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createHost, readSurroundings } from "@cambium/sdk";
import { table } from "./table.ts";

/** The commands that a session has by default. */
export async function commandsTable(): Promise<string> {
  // The commands for jobs exist only where sessions are saved.
  using home = mkdtempDisposableSync(join(tmpdir(), "cambium-docs-"));
  const host = await createHost(await readSurroundings({ env: {}, cwd: home.path, home: home.path }));
  const rows = host.commands.map(({ name, aliases = [], usage, description }) => {
    const names = [`/${name}${usage ? ` ${usage}` : ""}`, ...aliases.map((alias) => `/${alias}`)];
    return [names.map((each) => `\`${each}\``).join(", "), description.split("\n")[0] ?? ""];
  });
  await host.close();
  return table(["Command", "What it does"], rows);
}
