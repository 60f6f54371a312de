import fs from "node:fs";
import { join } from "node:path";
import type { SessionInfo } from "@cambium/protocol";

/** The vault is the user's own collection of notes, so its pages are named and never removed. */
export function vaultPagesOf(vault: string, sessions: readonly SessionInfo[]): string[] {
  const ids = new Set(sessions.map(({ id }) => id));
  return fs
    .globSync("raw/chats/clm-*.md", { cwd: vault })
    .map((name) => join(vault, name))
    .filter((page) => ids.has(/^source: "cambium:(\w+)"/m.exec(fs.readFileSync(page, "utf8"))?.[1] ?? ""));
}
