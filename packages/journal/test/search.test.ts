import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openDatabase } from "../src/database.ts";
import { openJournal } from "../src/index.ts";
import { MIGRATIONS } from "../src/schema.ts";

/** A closed journal with one session for each list of entries, and a connection to look into it. */
async function written(...sessions) {
  const file = join(mkdtempSync(join(tmpdir(), "search-")), "cambium.db");
  const journal = await openJournal(file);
  const ids = [];
  for (const bodies of sessions) {
    const { id } = await journal.create({ cwd: "/project" });
    await (await journal.own(id)).append(bodies);
    ids.push(id);
  }
  await journal.close();
  return { file, ids, db: await openDatabase(file, MIGRATIONS) };
}

const note = (text, number = 1) => ({ type: "note", label: `n${number}`, text });
const indexed = (db) => db.get("SELECT count(*) AS count FROM passages").count;

test("a step indexes nothing, and the end of a turn indexes all that came before", async () => {
  const notes = Array.from({ length: 450 }, (_, index) => note("words", index + 1));
  const during = await written(notes);
  const after = await written([...notes, { type: "turn_end" }]);
  expect([indexed(during.db), indexed(after.db)]).toEqual([0, 450]);
  during.db.close();
  after.db.close();
});

test("taking a session out of the index leaves none of its words there", async () => {
  const { file, ids, db } = await written([note("xylophone shared")], [note("shared"), { type: "turn_end" }]);
  const stored = () => Buffer.concat(db.all("SELECT block FROM search_data").map(({ block }) => block));
  expect(stored().includes("xylophone")).toBe(true);
  const journal = await openJournal(file);
  await journal.remove([ids[0]]);
  await journal.scrub();
  expect(stored().includes("xylophone")).toBe(false);
  db.close();
  expect((await journal.search({ words: "shared" })).map(({ session }) => session.id)).toEqual([ids[1]]);
  await journal.close();
});
