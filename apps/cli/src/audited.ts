import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { auditedSessions, MAIN_STREAM, type Recorded, readAudit } from "@cambium/journal/audit/read";
import { CambiumError } from "@cambium/protocol";
import { journalOf, type Surroundings } from "@cambium/sdk";
import { auditDirOf } from "@cambium/sdk/program";
import { savedSession } from "./saved-session.ts";

export function auditDir(surroundings: Surroundings): string {
  const dir = auditDirOf(surroundings);
  if (dir === undefined) throw new CambiumError("config", "There is no data folder. Set CAMBIUM_HOME or audit.dir.");
  return dir;
}

export interface Audited {
  audit: Recorded;
  /** Set when the name was that of a child, which is recorded with the session that it descends from. */
  child?: string;
  /** The folders of its jobs and their reviews, which ran in processes of their own. */
  apart: string[];
}

/** The audit that a key, an id or a path names. Without a name, that of the latest session in this directory. */
export async function findAudit(surroundings: Surroundings, name: string | undefined): Promise<Audited> {
  const dir = auditDir(surroundings);
  const recorded = new Set(auditedSessions(dir));
  const journal = await journalOf(surroundings);
  try {
    const named = name === undefined ? await savedSession(journal, name, surroundings.cwd) : await journal.find(name);
    if (!named) {
      const folder = folderOf(name ?? "", dir, recorded);
      return { audit: readAudit(folder), apart: begun(folder, auditedSessions(folder)) };
    }
    let root = named;
    while (!recorded.has(root.id) && root.parent) {
      const parent = await journal.find(root.parent.session);
      if (!parent) break;
      root = parent;
    }
    const { sessions } = await journal.family(root.id);
    const apart = begun(
      dir,
      sessions.flatMap(({ id }) => (id === root.id ? [] : [id])),
    );
    return { audit: readAudit(dir, root.id), apart, ...(root !== named && { child: named.id }) };
  } finally {
    await journal.close();
  }
}

function begun(dir: string, names: readonly string[]): string[] {
  return names.map((name) => join(dir, name)).filter((folder) => existsSync(join(folder, MAIN_STREAM)));
}

/** An audit outlives its journal, and can be copied to another machine. */
function folderOf(name: string, dir: string, recorded: ReadonlySet<string>): string {
  if (recorded.has(name)) return join(dir, name);
  const found = statSync(name, { throwIfNoEntry: false });
  if (found) return found.isDirectory() ? name : dirname(name);
  throw new CambiumError("config", `There is no session "${name}". Run "cambium --list" to see the saved ones.`);
}
