import { join } from "node:path";
import type { Dirs } from "@cambium/config";
import { fileLocks, openDatabase } from "@cambium/journal";
import { CambiumError, type Database } from "@cambium/protocol";
import { MIGRATIONS, type Migration } from "./migrations.ts";

const HISTORY = `CREATE TABLE IF NOT EXISTS migrations (
  version INTEGER PRIMARY KEY, name TEXT NOT NULL, applied_at INTEGER NOT NULL
) STRICT`;

export interface AppliedMigration {
  version: number;
  name: string;
  appliedAt: number;
}

export function botDatabaseFile({ data }: Pick<Dirs, "data">): string {
  return join(data, "bot.db");
}

/** Creates or upgrades it. An upgrade makes a backup first, and names that if it fails. */
export async function openBotDatabase(
  dirs: Pick<Dirs, "data">,
  migrations: readonly Migration[] = MIGRATIONS,
  file: string = botDatabaseFile(dirs),
): Promise<Database> {
  const scripts = migrations.map(
    ({ name, sql }, index) =>
      `${sql};\n${HISTORY}; INSERT INTO migrations VALUES (${index + 1}, '${name}', unixepoch() * 1000)`,
  );
  const db = await openDatabase(file, scripts, { grouped: true });
  // A message's text is dropped once it is in the journal, and must not outlive a purge in a free page.
  db.exec("PRAGMA secure_delete = ON");
  return db;
}

export function migrationHistory(db: Database): AppliedMigration[] {
  return db.all("SELECT version, name, applied_at AS appliedAt FROM migrations ORDER BY version");
}

/** Takes the lock that a running bot holds, and returns its release. */
export function lockBot({ data }: Dirs): () => void {
  const release = fileLocks(join(data, "locks"))("bot");
  if (release) return release;
  throw new CambiumError(
    "session_busy",
    `Another bot is running on ${data}. Stop it first, or give this one its own folder with CAMBIUM_HOME.`,
  );
}
