import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { inspectDatabase } from "@cambium/journal/backup";
import type { Database } from "@cambium/protocol";
import { botDatabaseFile, openBotDatabase } from "./database.ts";
import { MIGRATIONS, type Migration } from "./migrations.ts";

/** What a migration and a restore leave beside the bot's database. */
const COPY = /^bot\.db\.(v\d+-\d+\.bak|replaced-\d+|restoring)$/;

type Work = (db: Database, migrations: readonly Migration[]) => unknown;

/** Removes the rows that hold the sessions' text, from the bot's database and from its copies. */
export async function purgeFromBot(data: string, sessions: readonly string[]): Promise<void> {
  await inEach(data, (db, migrations) =>
    db.write(
      () => {
        for (const id of sessions) for (const { purge } of migrations) if (purge) db.run(purge, id);
      },
      { sync: true },
    ),
  );
}

/** Destroys what removed rows have left in pages that are still in use. Gives the copies that had to go whole. */
export async function scrubBot(data: string): Promise<string[]> {
  const unreadable = await inEach(data, (db) => db.read(() => db.exec("VACUUM")));
  for (const copy of unreadable) for (const suffix of ["-wal", "-shm", ""]) rmSync(copy + suffix, { force: true });
  return unreadable;
}

/** A copy is opened at its own version, so that it stays one to go back to. Gives those that cannot be opened. */
async function inEach(data: string, work: Work): Promise<string[]> {
  async function visit(file: string, migrations: readonly Migration[]): Promise<void> {
    const db = await openBotDatabase({ data }, migrations, file);
    try {
      await work(db, migrations);
      // The log still holds the pages as they were.
      db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } finally {
      db.close();
    }
  }

  await visit(botDatabaseFile({ data }), MIGRATIONS);
  const unreadable: string[] = [];
  for (const name of readdirSync(data).filter((other) => COPY.test(other))) {
    const copy = join(data, name);
    const version = versionOf(copy);
    if (version === undefined) unreadable.push(copy);
    else await visit(copy, MIGRATIONS.slice(0, version));
  }
  return unreadable;
}

function versionOf(copy: string): number | undefined {
  try {
    return inspectDatabase(copy, MIGRATIONS.length);
  } catch {
    return undefined;
  }
}
