import { sessionTable } from "@cambium/cli";
import { journalOf } from "@cambium/sdk";
import { homeDirs } from "@cambium/sdk/program";
import type { Flags } from "./flags.ts";
import { standaloneMask } from "./masking.ts";

export async function listSessions({ output, config }: Flags, cwd?: string): Promise<number> {
  const journal = await journalOf({ dirs: homeDirs(process.env) });
  const all = await journal.list({ kind: "main", cwd }).finally(journal.close);
  const mask = await standaloneMask(config);
  const sessions = all
    .filter(({ turns, key }) => turns > 0 || key !== null)
    .map((session) => ({ ...session, title: mask.text(session.title) }));
  if (output === "json") {
    for (const { id, key, cwd, title, turns, updatedAt } of sessions) {
      process.stdout.write(
        `${JSON.stringify({ type: "session", id, key, cwd, title, turns, updated_at: new Date(updatedAt) })}\n`,
      );
    }
  } else if (sessions.length > 0) process.stdout.write(sessionTable(sessions));
  else process.stderr.write("There are no saved sessions yet.\n");
  return 0;
}
