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
): Promise<Database> {
  const scripts = migrations.map(
    ({ name, sql }, index) =>
      `${sql};\n${HISTORY}; INSERT INTO migrations VALUES (${index + 1}, '${name}', unixepoch() * 1000)`,
  );
  const db = await openDatabase(botDatabaseFile(dirs), scripts, { grouped: true });
  // A message's text is dropped once it is in the journal, and must not outlive a purge in a free page.
  db.exec("PRAGMA secure_delete = ON");
  return db;
}

export function migrationHistory(db: Database): AppliedMigration[] {
  return db.all("SELECT version, name, applied_at AS appliedAt FROM migrations ORDER BY version");
}

export async function purgeFromBot(data: string, sessions: readonly string[]): Promise<void> {
  const db = await openBotDatabase({ data });
  try {
    await db.write(
      () => {
        for (const id of sessions) for (const { purge } of MIGRATIONS) if (purge) db.run(purge, id);
      },
      { sync: true },
    );
    // The log still holds the pages as they were.
    db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  } finally {
    db.close();
  }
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
