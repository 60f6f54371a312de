import { serialize } from "node:v8";
import * as fake from "fake-indexeddb";

/** The part of IndexedDB that is used here. Its own types come with the DOM's, which do not belong in Node. */
interface Request<T> {
  result: T;
  error: unknown;
  addEventListener(type: "success" | "error" | "upgradeneeded", listener: () => void): void;
}

interface Transaction {
  db: Connection;
  mode: string;
  objectStore(name: string): Store;
  addEventListener(type: "complete", listener: () => void): void;
}

type KeyPath = string | string[] | null;
type Index = { name: string; keyPath: KeyPath; unique: boolean; multiEntry: boolean };

interface Store {
  name: string;
  keyPath: KeyPath;
  autoIncrement: boolean;
  indexNames: Iterable<string>;
  transaction: Transaction;
  index(name: string): Index;
  createIndex(name: string, keyPath: KeyPath, options: Index): void;
  put(value: unknown, key?: unknown): void;
  getAll(): Request<unknown[]>;
  getAllKeys(): Request<unknown[]>;
}

interface Cursor {
  primaryKey: unknown;
  source: Store | { objectStore: Store };
}

interface Connection {
  name: string;
  version: number;
  objectStoreNames: Iterable<string>;
  createObjectStore(name: string, options: StoreLayout): Store;
  transaction(stores: string[]): Transaction;
  addEventListener(type: "versionchange", listener: (event: { newVersion: number | null }) => void): void;
  close(): void;
}

const factory = fake.indexedDB as unknown as {
  open(name: string, version?: number): Request<Connection>;
  deleteDatabase(name: string): void;
  databases(): Promise<{ name: string; version: number }[]>;
};

type StoreLayout = { name: string; keyPath: KeyPath; autoIncrement: boolean; indexes: Index[] };
export type Layout = { version: number; stores: StoreLayout[] };

export type Change =
  | { kind: "put"; store: string; key: unknown; value: Uint8Array }
  | { kind: "delete"; store: string; key: unknown }
  | { kind: "sweep"; store: string; matches(key: unknown): boolean }
  /** Starts the database afresh. */
  | { kind: "reset"; layout: Layout };

/** Called before a transaction's owner learns that it is complete. */
type Watcher = (database: string, changes: Change[]) => void;

const watchers = new Map<string, Watcher>();
const uncommitted = new WeakMap<Transaction, Change[]>();
let installed = false;

/** Gives the process an IndexedDB in memory, and reports each commit to a database whose name has the prefix. */
export function watchDatabases(prefix: string, watcher: Watcher): () => Promise<void> {
  if (!installed) install();
  watchers.set(prefix, watcher);
  return async () => {
    watchers.delete(prefix);
    for (const { name } of await databasesUnder(prefix)) factory.deleteDatabase(name);
  };
}

export async function databasesUnder(prefix: string): Promise<{ name: string; version: number }[]> {
  return (await factory.databases()).filter(({ name }) => name.startsWith(prefix));
}

export async function createDatabase(
  name: string,
  { version, stores }: Layout,
  records: (store: string) => { key: unknown; value: unknown }[],
): Promise<void> {
  const opening = factory.open(name, version);
  opening.addEventListener("upgradeneeded", () => {
    for (const layout of stores) {
      const store = opening.result.createObjectStore(layout.name, layout);
      for (const index of layout.indexes) store.createIndex(index.name, index.keyPath, index);
      for (const { key, value } of records(layout.name)) store.put(value, layout.keyPath === null ? key : undefined);
    }
  });
  (await resultOf(opening)).close();
}

/** Reports a whole database as one commit. Upgrades are not followed change by change, so this comes after one. */
export async function reportDatabase(name: string): Promise<void> {
  const connection = await resultOf(factory.open(name));
  const names = [...connection.objectStoreNames];
  const transaction = connection.transaction(names);
  const stores = names.map((store) => transaction.objectStore(store));
  const layout = { version: connection.version, stores: stores.map(layoutOf) };
  const contents = stores.map((store) => ({ store: store.name, keys: store.getAllKeys(), values: store.getAll() }));
  await new Promise<void>((resolve) => transaction.addEventListener("complete", resolve));
  const records = contents.flatMap(({ store, keys, values }) =>
    keys.result.map((key, at): Change => ({ kind: "put", store, key, value: serialize(values.result[at]) })),
  );
  report(name, [{ kind: "reset", layout }, ...records]);
  connection.close();
}

function layoutOf(store: Store): StoreLayout {
  const indexes = [...store.indexNames].map((name) => {
    const { keyPath, unique, multiEntry } = store.index(name);
    return { name, keyPath, unique, multiEntry };
  });
  return { name: store.name, keyPath: store.keyPath, autoIncrement: store.autoIncrement, indexes };
}

function resultOf<T>(request: Request<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}

function report(database: string, changes: Change[]): void {
  for (const [prefix, watcher] of watchers) {
    if (database.startsWith(prefix)) watcher(database.slice(prefix.length), changes);
  }
}

/** Observes the six methods through which the standard lets data change, and nothing private. */
function install(): void {
  installed = true;
  const { default: _, forceCloseDatabase: __, ...globals } = fake;
  Object.assign(globalThis, globals);

  // The SDK leaves a connection to the garbage collector, and a deletion would spin until that had closed it.
  after<unknown, Request<Connection>>(fake.IDBFactory, "open", (_factory, opening) =>
    opening.addEventListener("success", () =>
      opening.result.addEventListener("versionchange", ({ newVersion }) => {
        if (newVersion === null) opening.result.close();
      }),
    ),
  );
  after<Connection, Transaction>(fake.IDBDatabase, "transaction", (connection, transaction) => {
    if (transaction.mode !== "readwrite") return;
    const changes: Change[] = [];
    uncommitted.set(transaction, changes);
    transaction.addEventListener("complete", () => report(connection.name, changes));
  });
  for (const method of ["put", "add"]) after(fake.IDBObjectStore, method, notePut);
  after(fake.IDBObjectStore, "delete", noteDelete);
  after(fake.IDBObjectStore, "clear", noteDelete);
  const storeOf = ({ source }: Cursor): Store => ("objectStore" in source ? source.objectStore : source);
  after<Cursor>(fake.IDBCursor, "update", (cursor, request, value) => notePut(storeOf(cursor), request, value));
  after<Cursor>(fake.IDBCursor, "delete", (cursor, request) => noteDelete(storeOf(cursor), request, cursor.primaryKey));
}

function notePut(store: Store, request: Request<unknown>, given: unknown): void {
  if (!uncommitted.has(store.transaction)) return;
  const value = serialize(given);
  note(store, request, () => ({ kind: "put", store: store.name, key: request.result, value }));
}

function noteDelete(store: Store, request: Request<unknown>, key: unknown): void {
  note(store, request, () => {
    if (key === undefined) return { kind: "sweep", store: store.name, matches: () => true };
    if (!(key instanceof fake.IDBKeyRange)) return { kind: "delete", store: store.name, key };
    const range = key as { includes(key: unknown): boolean };
    return { kind: "sweep", store: store.name, matches: (other) => range.includes(other) };
  });
}

function note(store: Store, request: Request<unknown>, change: () => Change): void {
  request.addEventListener("success", () => uncommitted.get(store.transaction)?.push(change()));
}

function after<Self, Result = Request<unknown>>(
  type: { prototype: unknown },
  method: string,
  observe: (self: Self, result: Result, argument: unknown) => void,
): void {
  const prototype = type.prototype as Record<string, (...args: unknown[]) => Result>;
  const original = prototype[method];
  if (!original) throw new Error(`IndexedDB has no method ${method}.`);
  prototype[method] = function (this: Self, ...args) {
    const result = original.apply(this, args);
    observe(this, result, args[0]);
    return result;
  };
}
