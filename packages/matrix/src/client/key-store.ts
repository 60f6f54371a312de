import { randomUUID } from "node:crypto";
import { deserialize } from "node:v8";
import type { Database } from "./database.ts";
import {
  type Change,
  createDatabase,
  databasesUnder,
  type Layout,
  reportDatabase,
  watchDatabases,
} from "./indexed-db.ts";

/** The SDK keeps keys only in IndexedDB. This one lives in memory and writes each commit through to SQLite. */
export interface KeyStore {
  /** Runs the SDK's own opening and migrations on the databases with this prefix. */
  open(initialise: (prefix: string) => Promise<void>): Promise<void>;
  /** Saves all that `work` commits, or after a crash none of it. */
  atomically<T>(work: () => Promise<T>): Promise<T>;
  /** Resolves once memory and disk agree. No key may leave the process before it has been saved. */
  saved(): Promise<void>;
  close(): Promise<void>;
}

const LAYOUT = "key-layout:";

export function createKeyStore(db: Database, deviceId: string): KeyStore {
  const prefix = `${randomUUID()}/`;
  let unsaved: { name: string; changes: Change[] }[] = [];
  let held: Promise<void> | undefined;

  function save(): void {
    if (unsaved.length === 0) return;
    db.transaction(() => {
      for (const { name, changes } of unsaved) for (const change of changes) apply(db, name, change);
    });
    unsaved = [];
  }

  const close = watchDatabases(prefix, (name, changes) => {
    if (changes.length > 0) unsaved.push({ name, changes });
    try {
      if (!held) save();
    } catch {
      // The changes are kept. `saved` tries again, and fails the request that depends on them.
    }
  });

  async function saved(): Promise<void> {
    while (held) await held;
    save();
  }

  async function atomically<T>(work: () => Promise<T>): Promise<T> {
    while (held) await held;
    const hold = Promise.withResolvers<void>();
    held = hold.promise;
    try {
      return await work();
    } finally {
      held = undefined;
      hold.resolve();
      save();
    }
  }

  async function open(initialise: (prefix: string) => Promise<void>): Promise<void> {
    if (db.get("key-owner") !== deviceId) startAfresh(db, deviceId);
    const layouts = new Map(db.list<Layout>(LAYOUT));
    for (const [name, layout] of layouts) await createDatabase(prefix + name, layout, (store) => read(db, name, store));
    await atomically(async () => {
      await initialise(prefix).catch((error: unknown) => {
        unsaved = [];
        throw error;
      });
      for (const { name, version } of await databasesUnder(prefix)) {
        if (layouts.get(name.slice(prefix.length))?.version !== version) await reportDatabase(name);
      }
    });
  }

  return { open, atomically, saved, close };
}

/** A device's keys are of no use to its successor, which takes room keys from the backup. */
function startAfresh(db: Database, deviceId: string): void {
  db.transaction(() => {
    db.run("DELETE FROM key_records");
    for (const [name] of db.list(LAYOUT)) db.set(LAYOUT + name, undefined);
    db.set("key-owner", deviceId);
  });
}

function read(db: Database, name: string, store: string): { key: unknown; value: unknown }[] {
  return db
    .all<{ key: string; value: Buffer }>("SELECT key, value FROM key_records WHERE db = ? AND store = ?", name, store)
    .map(({ key, value }) => ({ key: JSON.parse(key), value: deserialize(value) }));
}

function apply(db: Database, name: string, change: Change): void {
  if (change.kind === "reset") {
    db.run("DELETE FROM key_records WHERE db = ?", name);
    db.set(LAYOUT + name, change.layout);
  } else if (change.kind === "sweep") {
    for (const { key } of read(db, name, change.store)) {
      if (change.matches(key)) apply(db, name, { kind: "delete", store: change.store, key });
    }
  } else {
    const record = [name, change.store, JSON.stringify(change.key)];
    if (change.kind === "put")
      db.run("INSERT OR REPLACE INTO key_records VALUES (?, ?, ?, ?)", ...record, change.value);
    else db.run("DELETE FROM key_records WHERE db = ? AND store = ? AND key = ?", ...record);
  }
}
