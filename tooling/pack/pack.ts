// Writes a tarball of each published package to dist/, and holds each one to publint.
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { buildAfresh, command } from "./command.ts";
import { DIST, LIBRARIES, PROGRAMS, ROOT } from "./packages.ts";

const published = [PROGRAMS, ...LIBRARIES];

await buildAfresh();
rmSync(DIST, { recursive: true, force: true });
mkdirSync(DIST);
// pnpm replaces the workspace's ranges with real ones, and adds the licence.
await command(["pnpm", ...published.map(({ name }) => `--filter=${name}`), "pack", "--pack-destination", DIST]);

for (const { name, tarball } of published) {
  const pack = { tarball: new Uint8Array(readFileSync(tarball)).buffer };
  const { messages, pkg } = await publint({ pack, level: "warning", strict: true });
  for (const message of messages) console.error(`${name}: ${formatMessage(message, pkg)}`);
  if (messages.length > 0) process.exitCode = 1;
  else console.log(relative(ROOT, tarball));
}
