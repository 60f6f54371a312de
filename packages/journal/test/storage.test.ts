import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../src/database.ts";
import { openJournal, restoreJournal } from "../src/index.ts";
import { MIGRATIONS } from "../src/schema.ts";

const NOTE = { type: "note", label: "n1", text: "Kept." };
let file: string;
beforeEach(() => {
  file = join(mkdtempSync(join(tmpdir(), "journal-")), "data", "cambium.db");
});

/** Runs code in another process, with `journal` open on the same file. */
function elsewhere(code: string) {
  const source = `const { openJournal } = await import(${JSON.stringify(new URL("../src/index.ts", import.meta.url))});
    const journal = await openJournal(${JSON.stringify(file)}); ${code}`;
  const child = spawn(process.execPath, ["--conditions=@cambium/source", "--input-type=module", "-e", source], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}
const HOLD = "console.log('ready'); setInterval(() => {}, 1000);";

async function withOneNote() {
  const journal = await openJournal(file);
  const { id } = await journal.create({ cwd: "/project", key: "main" });
  await (await journal.own(id)).append([NOTE]);
  await journal.close();
  return id;
}
const backups = () =>
  readdirSync(dirname(file))
    .filter((name) => name.endsWith(".bak"))
    .map((name) => join(dirname(file), name));

describe("between processes", () => {
  test("a live owner is respected, and a killed one's session is free at once", async () => {
    const id = await withOneNote();
    const owner = elsewhere(`globalThis.kept = await journal.own("${id}"); ${HOLD}`);
    await once(owner.stdout, "data");
    const journal = await openJournal(file);
    onTestFinished(journal.close);
    await expect(journal.own(id)).rejects.toMatchObject({ code: "session_busy" });
    owner.kill("SIGKILL");
    await once(owner, "exit");
    await expect(journal.own(id)).resolves.toBeDefined();
  });

  test("a watcher is woken by another process's input", async () => {
    const id = await withOneNote();
    const journal = await openJournal(file);
    onTestFinished(journal.close);
    const woken = new Promise((resolve) =>
      journal.watch(id, "inbox", () => journal.inbox(id).then((all) => all.length && resolve(all), resolve)),
    );
    elsewhere(`await journal.submit("${id}", { type: "cancel", key: "k" });`);
    expect(await woken).toEqual([{ type: "cancel", key: "k" }]);
  });

  test("processes that create and write one database at once all succeed", async () => {
    const write = `const owner = await journal.own((await journal.create({ cwd: "/" })).id);
      for (let n = 1; n <= 30; n++) await owner.append([{ type: "note", label: "n" + n, text: "x" }]);`;
    const exits = await Promise.all(Array.from({ length: 6 }, () => once(elsewhere(write), "exit")));
    expect(exits.map(([code]) => code)).toEqual(Array(6).fill(0));
    const journal = await openJournal(file);
    onTestFinished(journal.close);
    expect(await journal.cursor()).toBe(180);
  });
});

test("the folder and every file in it are private", async () => {
  const journal = await openJournal(file);
  onTestFinished(journal.close);
  await journal.own((await journal.create({ cwd: "/" })).id);
  const paths = ["", ...readdirSync(dirname(file), { recursive: true })].map((name) => join(dirname(file), name));
  expect(paths.length).toBeGreaterThan(5);
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

describe("a file that cannot be used", () => {
  test.each([
    ["garbage", () => writeFileSync(file, "not a database ".repeat(500)), "is damaged"],
    [
      "another program's database",
      () => new Sqlite(file).exec("CREATE TABLE mine (x)").close(),
      "not a Cambium journal",
    ],
    [
      "a newer format",
      async () => (await openDatabase(file, [...MIGRATIONS, "CREATE TABLE later (x)"])).close(),
      "newer Cambium",
    ],
  ])("%s is reported and left untouched", async (_, make, message) => {
    mkdirSync(dirname(file));
    await make();
    const before = readFileSync(file);
    await expect(openJournal(file)).rejects.toMatchObject({
      code: "journal",
      message: expect.stringContaining(message),
    });
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  test.each([
    ["a garbled entry", "UPDATE entries SET body = '{\"ty'"],
    ["a missing entry", "UPDATE entries SET parent = 'gone'"],
  ])("%s is reported as damage, not skipped", async (_, damage) => {
    const id = await withOneNote();
    new Sqlite(file).exec(damage).close();
    const journal = await openJournal(file);
    onTestFinished(journal.close);
    await expect(Array.fromAsync(journal.branch((await journal.find(id)).head))).rejects.toThrow("is damaged");
  });

  test("a full disk is named, and the failed write leaves nothing behind", async () => {
    const db = await openDatabase(file, MIGRATIONS);
    onTestFinished(db.close);
    db.get("PRAGMA max_page_count = 1");
    const fill = () =>
      [10, 1_000_000].map((size) => db.run("INSERT INTO blobs VALUES (?, 0, ?)", String(size), new Uint8Array(size)));
    await expect(db.write(fill)).rejects.toThrow("is full");
    expect(db.all("SELECT id FROM blobs")).toEqual([]);
  });
});

describe("migration", () => {
  const NEXT = [...MIGRATIONS, "ALTER TABLE sessions ADD COLUMN colour TEXT"];

  test("it backs up first, keeps the data, and leaves the database open to others", async () => {
    const id = await withOneNote();
    const db = await openDatabase(file, NEXT);
    onTestFinished(db.close);
    expect(db.all("SELECT id, colour FROM sessions")).toEqual([{ id, colour: null }]);
    (await openDatabase(file, NEXT)).close();
    expect(backups()).toHaveLength(1);
    expect(statSync(backups()[0]).mode & 0o777).toBe(0o600);
    const backup = await openJournal(backups()[0]);
    onTestFinished(backup.close);
    expect(await backup.labelled(id, "n1")).toMatchObject(NOTE);
  });

  test("a failure changes nothing and names the backup", async () => {
    const id = await withOneNote();
    const error = await openDatabase(file, [...MIGRATIONS, "DELETE FROM entries; NONSENSE"]).catch((error) => error);
    expect(error.message).toContain(backups()[0]);
    const journal = await openJournal(file);
    onTestFinished(journal.close);
    expect(await journal.labelled(id, "n1")).toMatchObject(NOTE);
  });

  test("it and a restore both refuse while another process has the database open", async () => {
    await withOneNote();
    writeFileSync(`${file}.copy`, readFileSync(file));
    await once(elsewhere(`globalThis.kept = journal; ${HOLD}`).stdout, "data");
    await expect(openDatabase(file, NEXT)).rejects.toThrow("another process has it open");
    await expect(restoreJournal(file, `${file}.copy`)).rejects.toThrow("another process has it open");
  });
});

test("a restore keeps the damaged file that it replaces, and takes no damaged backup", async () => {
  const id = await withOneNote();
  writeFileSync(`${file}.copy`, readFileSync(file));
  writeFileSync(file, "damaged ".repeat(500));
  const replaced = await restoreJournal(file, `${file}.copy`);
  expect(readFileSync(replaced, "utf8")).toMatch(/^damaged/);
  await expect(restoreJournal(file, replaced)).rejects.toThrow("is damaged");
  const journal = await openJournal(file);
  onTestFinished(journal.close);
  expect(await journal.labelled(id, "n1")).toMatchObject(NOTE);
});
