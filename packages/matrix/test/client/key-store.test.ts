import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { type Database, openDatabase } from "../../src/client/database.ts";
import { createKeyStore } from "../../src/client/key-store.ts";

function freshDatabase(): Database {
  const db = openDatabase(mkdtempSync(join(tmpdir(), "keys-")));
  onTestFinished(db.close);
  return db;
}

const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));

/** Opening a second one on the same database shows what a restart at that moment would find. */
async function openKeys(db: Database, { device = "A", version = 1 } = {}) {
  const keys = createKeyStore(db, device);
  let connection: IDBDatabase;
  await keys.open(async (prefix) => {
    const opening = indexedDB.open(`${prefix}keys`, version);
    opening.onupgradeneeded = ({ oldVersion }) => {
      if (oldVersion === 0) opening.result.createObjectStore("keys").createIndex("by_n", "n");
      else opening.transaction?.objectStore("keys").put({ n: -1 }, "migrated");
    };
    connection = await resultOf(opening);
  });
  return {
    ...keys,
    write: (work: (store: IDBObjectStore) => void) =>
      new Promise((resolve) => {
        const transaction = connection.transaction("keys", "readwrite");
        transaction.oncomplete = transaction.onabort = resolve;
        work(transaction.objectStore("keys"));
      }),
    async contents() {
      const store = connection.transaction("keys").objectStore("keys");
      const [names, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
      return Object.fromEntries(names.map((name, at) => [name, values[at]]));
    },
  };
}

test("after any series of transactions, a restart finds exactly what was in memory", async () => {
  const step = fc.record({
    kind: fc.constantFrom("put", "put", "add", "delete", "range", "clear", "update", "remove", "abort"),
    key: fc.constantFrom("a", "b", "c", "d"),
    value: fc.record({ n: fc.nat(9), bytes: fc.uint8Array({ maxLength: 4 }) }),
  });
  const db = freshDatabase();
  let device = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 20 }), async (steps) => {
    const options = { device: `D${device++}` };
    const keys = await openKeys(db, options);
    for (const { kind, key, value } of steps) {
      await keys.write((store) => {
        if (kind === "put" || kind === "add") store[kind](value, key);
        else if (kind === "delete") store.delete(key);
        else if (kind === "range") store.delete(IDBKeyRange.lowerBound(key, true));
        else if (kind === "clear") store.clear();
        else if (kind === "abort") store.put(value, key).onsuccess = () => store.transaction.abort();
        else {
          const cursor = store.index("by_n").openCursor();
          cursor.onsuccess = () => (kind === "update" ? cursor.result?.update(value) : cursor.result?.delete());
        }
      });
    }
    expect(await (await openKeys(db, options)).contents()).toEqual(await keys.contents());
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("an atomic step is saved whole or not at all, and holds back what would leave the process", async () => {
  const db = freshDatabase();
  const keys = await openKeys(db);
  const order: string[] = [];
  await keys.atomically(async () => {
    await keys.write((store) => store.put({ n: 1 }, "channel"));
    void keys.saved().then(() => order.push("request"));
    expect(await (await openKeys(db)).contents()).toEqual({});
    await keys.write((store) => store.put({ n: 2 }, "room key"));
    order.push("step");
  });

  expect(await (await openKeys(db)).contents()).toEqual({ channel: { n: 1 }, "room key": { n: 2 } });
  expect(order).toEqual(["step", "request"]);
});

test("a migration is kept, and another device starts with nothing", async () => {
  const db = freshDatabase();
  await (await openKeys(db)).write((store) => store.put({ n: 1 }, "old"));
  await (await openKeys(db, { version: 2 })).write((store) => store.put({ n: 5 }, "migrated"));

  expect(await (await openKeys(db, { version: 2 })).contents()).toEqual({ old: { n: 1 }, migrated: { n: 5 } });
  expect(await (await openKeys(db, { device: "B" })).contents()).toEqual({});
});
