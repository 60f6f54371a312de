import { setImmediate as nextTick } from "node:timers/promises";
import { type Cursor, type Entry, type Passage, passagesOf } from "@cambium/protocol";
import type { Database } from "./database.ts";
import { entryAt } from "./entries.ts";

/** A batch holds the write lock, so it ends after this many entries or characters. */
const BATCH_ENTRIES = 200;
const BATCH_CHARS = 500_000;
/** Of a longer output, this much of each end is searchable. */
const END_BYTES = 1_000_000;
const UNSPACED_SCRIPTS = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;

/** Keeps the index behind the entries, so that no step ever waits for it. */
export interface Indexer {
  catchUp(): Promise<void>;
  /** Catches up once whoever is waiting has been served. A failure is left for the next search to report. */
  soon(): void;
  finish(): Promise<void>;
}

export function createIndexer(db: Database): Indexer {
  let background = Promise.resolve();

  async function catchUp(): Promise<void> {
    while (await db.read(() => unindexed(db, 1).length > 0)) {
      if (await db.write(() => indexBatch(db))) return;
      await nextTick();
    }
  }

  return {
    catchUp,
    soon() {
      background = background.then(() => nextTick().then(catchUp)).catch(() => undefined);
    },
    finish: () => background,
  };
}

function unindexed(db: Database, limit: number): { cursor: Cursor; session: string }[] {
  return db.all(
    `SELECT cursor, session FROM entries
     WHERE cursor > (SELECT cursor FROM search_progress) AND type IN ('input', 'note', 'reply', 'result', 'edit')
     ORDER BY cursor LIMIT ?`,
    limit,
  );
}

/** Returns whether that was the last batch. */
function indexBatch(db: Database): boolean {
  const waiting = unindexed(db, BATCH_ENTRIES);
  let chars = 0;
  for (const { cursor, session } of waiting) {
    if (chars > BATCH_CHARS) return false;
    const entry = entryAt(db, cursor);
    for (const { label, text } of entry ? searchablePassages(db, entry) : []) {
      db.run("INSERT INTO passages (session, cursor, label) VALUES (?, ?, ?)", session, cursor, label);
      db.run("INSERT INTO search (rowid, text) VALUES (last_insert_rowid(), ?)", spaced(text));
      chars += text.length;
    }
    db.run("UPDATE search_progress SET cursor = ?", cursor);
  }
  return waiting.length < BATCH_ENTRIES;
}

export function searchablePassages(db: Database, entry: Entry): Passage[] {
  return passagesOf(entry)
    .map(({ label, text, full }) => ({
      label,
      // In a call's JSON, the `n` of `\n` would join the word after it.
      text: entry.type === "reply" && label !== entry.label ? unescaped(text) : ((full && blobText(db, full)) ?? text),
    }))
    .filter(({ text }) => text.trim() !== "");
}

function unescaped(json: string): string {
  return json.replace(/\\(.)/g, (_, escaped: string) => ("nrt".includes(escaped) ? " " : escaped));
}

function blobText(db: Database, id: string): string | undefined {
  const bytes = db.get<{ bytes: Buffer }>("SELECT bytes FROM blobs WHERE id = ?", id)?.bytes;
  if (!bytes || bytes.length <= 2 * END_BYTES) return bytes?.toString();
  return `${bytes.subarray(0, END_BYTES)}\n${bytes.subarray(-END_BYTES)}`;
}

/** Scripts without spaces are indexed character by character, so that a word in them is found as a phrase. */
export function spaced(text: string): string {
  return text.replace(UNSPACED_SCRIPTS, " $& ");
}

/** Inside a transaction. This only hides the words, until the index is rewritten. */
export function unindexSession(db: Database, session: string, after: Cursor): void {
  const theirs = "FROM passages WHERE session = ? AND cursor > ?";
  db.run(`DELETE FROM search WHERE rowid IN (SELECT id ${theirs})`, session, after);
  db.run(`DELETE ${theirs}`, session, after);
}

export function rewriteIndex(db: Database): void {
  db.run("INSERT INTO search (search) VALUES ('optimize')");
}
