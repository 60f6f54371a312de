import { readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CambiumError, type CommandEnd, messageOf } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { type Database, IN_MEMORY } from "../database.ts";
import { rewriteIndex } from "../search-index.ts";
import { dropUnusedBlobs } from "./blobs.ts";

/** What a migration and a restore put after the journal's name. */
const COPY = /^\.(v\d+-\d+\.bak|replaced-\d+|restoring)$/;
const SESSION_ID = /\b[\da-f]{12}\b/g;
const COMMAND_OF = `SELECT cursor, body ->> 'line' AS line FROM entries
  WHERE session = ? AND type = 'command' AND body ->> 'key' = ?`;
const SET_LINE = "UPDATE entries SET body = json_set(body, '$.line', ?) WHERE cursor = ?";
const EMPTYING = { tries: 25, waitMs: 40, pauseMs: 300 };

/** The list of what is unscrubbed is cleared last, so the next scrub finishes one that was interrupted. */
export async function scrub(db: Database, file: string): Promise<string[]> {
  const sessions = await db.read(() => db.all<{ session: string }>("SELECT session FROM unscrubbed"));
  const ids = sessions.map(({ session }) => session);
  if (ids.length === 0) return [];
  try {
    await blankQuotations(db, new Set(ids));
    await dropUnusedBlobs(db);
    await db.write(() => rewriteIndex(db));
    const backups = file === IN_MEMORY ? [] : await db.read(() => removeCopies(file, ids));
    // `secure_delete` is not enough: rows that SQLite once moved between pages leave copies in pages still in use.
    await db.read(() => db.exec("VACUUM"));
    await emptyLog(db);
    const done = "DELETE FROM unscrubbed WHERE session IN (SELECT value FROM json_each(?))";
    await db.write(() => db.run(done, JSON.stringify(ids)));
    return backups;
  } catch (error) {
    const next = 'Then run "cambium sessions purge --deleted".';
    const message = `The sessions are removed, but their text is still on disk. ${messageOf(error)} ${next}`;
    throw new CambiumError("journal", message, { cause: error });
  }
}

/**
 * `/sessions` and `/search` leave titles and excerpts of one conversation in the journal of another.
 * The command's own words go too: whoever looks for a secret types it.
 */
async function blankQuotations(db: Database, sessions: ReadonlySet<string>): Promise<void> {
  const results = await db.read(() =>
    db.all<{ cursor: number; session: string; body: string }>(
      "SELECT cursor, session, body FROM entries WHERE type = 'command_end'",
    ),
  );
  const quoting = results.filter(({ body }) => body.match(SESSION_ID)?.some((id) => sessions.has(id)));
  await db.write(() => {
    for (const { cursor, session, body } of quoting) {
      const { type, key, ok, switchTo }: CommandEnd = JSON.parse(body);
      const blank = { type, key, ok, switchTo, text: "This named a session that has been purged." };
      db.run("UPDATE entries SET body = ? WHERE cursor = ?", JSON.stringify(blank), cursor);
      const asked = db.get<{ cursor: number; line: string }>(COMMAND_OF, session, key);
      if (asked) db.run(SET_LINE, asked.line.replace(/\s.*/s, ""), asked.cursor);
    }
  });
}

/** A copy has the tables of another version, or is damaged, so it goes whole. So do the sessions' lock files. */
function removeCopies(file: string, sessions: readonly string[]): string[] {
  const [folder, name] = [dirname(file), basename(file)];
  const copies = readdirSync(folder)
    .filter((other) => other.startsWith(name) && COPY.test(other.slice(name.length)))
    .map((other) => join(folder, other))
    .filter((copy) => mayHold(copy, sessions));
  for (const copy of copies) for (const suffix of ["-wal", "-shm", ""]) rmSync(copy + suffix, { force: true });
  for (const session of sessions) rmSync(join(folder, "locks", session), { force: true });
  return copies;
}

function mayHold(copy: string, sessions: readonly string[]): boolean {
  let db: Sqlite.Database | undefined;
  try {
    db = new Sqlite(copy, { readonly: true });
    const sql = `SELECT 1 FROM (SELECT id FROM sessions UNION ALL SELECT session FROM unscrubbed)
      WHERE id IN (SELECT value FROM json_each(?))`;
    return db.prepare(sql).get(JSON.stringify(sessions)) !== undefined;
  } catch {
    return true;
  } finally {
    db?.close();
  }
}

/** A checkpoint keeps writers out while it waits for a reader, so it waits briefly and tries again. */
async function emptyLog(db: Database): Promise<void> {
  function attempt(): boolean {
    const patience = db.get<{ timeout: number }>("SELECT timeout FROM pragma_busy_timeout")?.timeout;
    db.exec(`PRAGMA busy_timeout = ${EMPTYING.waitMs}`);
    try {
      return db.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy === 0;
    } finally {
      db.exec(`PRAGMA busy_timeout = ${patience}`);
    }
  }
  for (let tries = 0; tries < EMPTYING.tries; tries++) {
    if (await db.read(attempt)) return;
    await sleep(EMPTYING.pauseMs);
  }
  throw new CambiumError("journal", "Another program is in the middle of reading the journal. Close it.");
}
