import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createBackup, restoreBackup, verifyBackup } from "../src/backup/index.ts";

function stage() {
  const root = fs.mkdtempSync(join(tmpdir(), "backup-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const at = (path) => join(root, path);
  fs.mkdirSync(at("data/notes"), { recursive: true });
  fs.writeFileSync(at("data/notes/a.md"), "first");
  function database(path) {
    const db = new Sqlite(at(path));
    onTestFinished(() => void db.close());
    db.exec("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS rows (n)");
    return db;
  }
  const backUp = (databases = []) =>
    createBackup({ parts: { data: { folder: at("data") } }, databases: databases.map(at), to: at("backup") });
  const restore = async (folder, { databases = [], force = false } = {}) =>
    restoreBackup({
      from: at("backup"),
      manifest: await verifyBackup(at("backup")),
      folders: { data: at(folder) },
      databases: databases.map(at),
      aside: at("aside/1"),
      force,
    });
  return { at, database, backUp, restore, read: (path) => fs.readFileSync(at(path), "utf8") };
}

const count = (db) => db.prepare("SELECT count(*) FROM rows").pluck().get();

test("databases that are written all through a backup are copied as they were at one instant", async () => {
  const { database, backUp, restore, at } = stage();
  const live = [database("data/a.db"), database("data/b.db")];
  const write = () => live.map((db) => db.exec("INSERT INTO rows VALUES (randomblob(50000))"));
  write();
  let done = false;
  const backup = backUp(["data/a.db", "data/b.db"]).finally(() => (done = true));
  for (; !done; write()) await new Promise(setImmediate);
  await backup;
  await restore("new");

  expect(count(live[0])).toBeGreaterThan(2);
  expect(fs.readdirSync(at("new"))).toEqual(["a.db", "b.db", "notes"]);
  expect([database("new/a.db"), database("new/b.db")].map(count)).toEqual([1, 1]);
});

test("modes, links, empty folders and a workspace's own databases come back", async () => {
  const { at, database, backUp, restore, read } = stage();
  fs.writeFileSync(at("data/run.sh"), "", { mode: 0o700 });
  fs.symlinkSync("notes/a.md", at("data/link"));
  fs.mkdirSync(at("data/empty"));
  database("data/notes/own.sqlite").exec("INSERT INTO rows VALUES (1)");
  fs.writeFileSync(at("data/broken.sqlite"), "SQLite format 3\0 and then nonsense");
  await backUp();

  expect(await restore("new")).toEqual([]);
  expect(fs.statSync(at("new/run.sh")).mode & 0o777).toBe(0o700);
  expect(fs.readlinkSync(at("new/link"))).toBe("notes/a.md");
  expect(fs.readdirSync(at("new/empty"))).toEqual([]);
  expect(count(database("new/notes/own.sqlite"))).toBe(1);
  expect(read("new/broken.sqlite")).toContain("nonsense");
  expect(fs.statSync(at("backup")).mode & 0o777).toBe(0o700);
});

test("replacing needs force, keeps what made way, and leaves newer files alone", async () => {
  const { at, database, backUp, restore, read } = stage();
  await backUp();
  fs.writeFileSync(at("data/notes/a.md"), "second");
  fs.writeFileSync(at("data/notes/b.md"), "new");
  database("data/later.db").close();

  await expect(restore("data")).rejects.toThrow(/would replace .*a\.md.*--force/);
  expect(read("data/notes/a.md")).toBe("second");
  await restore("data", { force: true, databases: ["data/later.db"] });
  expect(["data/notes/a.md", "data/notes/b.md", "aside/1/data/notes/a.md"].map(read)).toEqual([
    "first",
    "new",
    "second",
  ]);
  expect(fs.readdirSync(at("data"))).toEqual(["notes"]);
});

test("a database that is open is not restored, even by force, and a damaged one is", async () => {
  const { at, database, backUp, restore } = stage();
  const db = database("data/a.db");
  db.exec("INSERT INTO rows VALUES (1)");
  await backUp(["data/a.db"]);
  const forced = () => restore("data", { force: true, databases: ["data/a.db"] });

  await expect(forced()).rejects.toThrow("another process has it open");
  db.close();
  fs.writeFileSync(at("data/a.db"), "x".repeat(5000));
  await forced();
  expect(count(database("data/a.db"))).toBe(1);
});

test("a folder that has become a link is put back, and nothing is written through the link", async () => {
  const { at, backUp, restore, read } = stage();
  await backUp();
  fs.renameSync(at("data/notes"), at("elsewhere"));
  fs.writeFileSync(at("elsewhere/a.md"), "not ours");
  fs.symlinkSync(at("elsewhere"), at("data/notes"));
  await restore("data", { force: true });
  expect(["data/notes/a.md", "elsewhere/a.md"].map(read)).toEqual(["first", "not ours"]);
});

test("a damaged database gives no backup, and a backup overwrites no other", async () => {
  const { at, backUp } = stage();
  fs.writeFileSync(at("data/a.db"), "x".repeat(5000));
  await expect(backUp(["data/a.db"])).rejects.toThrow(/a\.db is damaged/);
  expect(fs.readdirSync(at("."))).toEqual(["data"]);
  await backUp();
  await expect(backUp()).rejects.toThrow("exists already");
});

test("a backup with a changed or missing file is refused", async () => {
  const { at, backUp, restore } = stage();
  await backUp();
  fs.writeFileSync(at("backup/data/notes/a.md"), "frist");
  await expect(restore("new")).rejects.toThrow("data/notes/a.md differs");
  fs.rmSync(at("backup/data/notes/a.md"));
  await expect(restore("new")).rejects.toThrow("data/notes/a.md is missing");
  fs.rmSync(at("backup/manifest.json"));
  await expect(restore("new")).rejects.toThrow("not a finished backup");
  expect(fs.existsSync(at("new"))).toBe(false);
});

test("no manifest that is accepted names a place outside its part", async () => {
  const { at } = stage();
  const path = fc.array(fc.constantFrom("a", "b", "..", ".", ""), { minLength: 1, maxLength: 2 });
  const item = fc.record({ type: fc.constantFrom("folder", "link"), path: path.map((parts) => parts.join("/")) });
  const property = fc.asyncProperty(fc.array(item, { maxLength: 3 }), async (items) => {
    const data = items.map((each) => ({ ...each, mode: 0, target: "x" }));
    fs.writeFileSync(at("manifest.json"), JSON.stringify({ format: 1, createdAt: "", parts: { data } }));
    const refusal = await verifyBackup(at(".")).then(() => undefined, String);
    if (refusal) return void expect(refusal).toContain("is damaged");
    for (const { path } of items) {
      expect(join("/part", path)).toBe(`/part/${path}`);
      expect(items.some((link) => link.type === "link" && path.startsWith(`${link.path}/`))).toBe(false);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
