import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { auditedSessions, type Recorded, readAudit } from "@cambium/journal/audit/read";
import { CambiumError, type Journal, type SessionInfo } from "@cambium/protocol";
import { auditDirOf, journalOf, type Surroundings } from "@cambium/sdk";

export function auditDir(surroundings: Surroundings): string {
  const dir = auditDirOf(surroundings);
  if (dir === undefined) throw new CambiumError("config", "There is no data folder. Set CAMBIUM_HOME or audit.dir.");
  return dir;
}

export interface Audited {
  audit: Recorded;
  /** Set when the name was that of a child, which is recorded with the session that it descends from. */
  child?: string;
}

/** The audit that a key, an id or a path names. Without a name, that of the latest session in this directory. */
export async function findAudit(surroundings: Surroundings, name: string | undefined): Promise<Audited> {
  const dir = auditDir(surroundings);
  const recorded = new Set(auditedSessions(dir));
  const journal = await journalOf(surroundings);
  try {
    const named = name === undefined ? await latest(journal, surroundings.cwd, recorded) : await journal.find(name);
    if (!named) return { audit: readAudit(folderOf(name ?? "", dir, recorded)) };
    let root = named;
    while (!recorded.has(root.id) && root.parent) {
      const parent = await journal.find(root.parent.session);
      if (!parent) break;
      root = parent;
    }
    return { audit: readAudit(dir, root.id), ...(root !== named && { child: named.id }) };
  } finally {
    await journal.close();
  }
}

async function latest(journal: Journal, cwd: string, recorded: ReadonlySet<string>): Promise<SessionInfo> {
  const found = (await journal.list({ cwd, kind: "main" })).find(({ id, turns }) => turns > 0 || recorded.has(id));
  if (found) return found;
  throw new CambiumError("config", `No session has run in ${cwd}. Name one; "cambium --list" shows them all.`);
}

/** An audit outlives its journal, and can be copied to another machine. */
function folderOf(name: string, dir: string, recorded: ReadonlySet<string>): string {
  if (recorded.has(name)) return join(dir, name);
  const found = statSync(name, { throwIfNoEntry: false });
  if (found) return found.isDirectory() ? name : dirname(name);
  throw new CambiumError("config", `There is no session "${name}". Run "cambium --list" to see the saved ones.`);
}
