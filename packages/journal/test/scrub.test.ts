import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EMPTY_STATE } from "@cambium/protocol";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { openJournal } from "../src/index.ts";

// The wait for a reader is a number of tries, and their length adds nothing here.
vi.mock("node:timers/promises", async (original) => ({ ...(await original()), setTimeout: async () => {} }));

const MARKER = "zqxjkvmarkerwombat";

/** Two sessions whose rows share pages. One has the marker in every table. */
async function planted() {
  const folder = mkdtempSync(join(tmpdir(), "scrub-"));
  const file = join(folder, "cambium.db");
  const journal = await openJournal(file);
  onTestFinished(journal.close);
  const other = await journal.create({ cwd: "/project" });
  const copy = (name) => {
    const db = new Sqlite(file);
    db.prepare("VACUUM INTO ?").run(join(folder, name));
    db.close();
  };
  copy("cambium.db.v1-1.bak");
  const { id } = await journal.create({ cwd: `/${MARKER}`, key: MARKER });
  const [owner, neighbour] = [await journal.own(id), await journal.own(other.id)];
  for (let n = 1; n <= 60; n++) {
    await owner.append([{ type: "note", label: `n${n}`, text: `${MARKER} `.repeat(n * 9) }]);
    await neighbour.append([{ type: "note", label: `n${n}`, text: "harmless ".repeat(n) }]);
  }
  const blob = await journal.putBlob(Buffer.from(MARKER));
  await journal.submit(id, { type: "message", key: MARKER, content: [{ type: "image", blob }] });
  await journal.outbox.put([
    { entry: (await journal.find(id)).head, destination: "room", part: 0, revision: 0, content: MARKER },
  ]);
  await owner.saveCheckpoint({ version: 1, cursor: 1, state: { ...EMPTY_STATE, system: MARKER } });
  await journal.search({ words: MARKER });
  await owner.release();
  copy("cambium.db.v1-2.bak");
  writeFileSync(join(folder, "cambium.db.replaced-3"), `damaged ${MARKER}`);
  const holding = () =>
    readdirSync(folder).filter(
      (name) => name !== "locks" && readFileSync(join(folder, name)).includes(MARKER.slice(3)),
    );
  return { folder, file, journal, id, other, holding };
}

test("a scrub leaves no byte in any table, page, log or copy, and spares the copies from before the session", async () => {
  const { folder, file, journal, id, other, holding } = await planted();
  await journal.remove([id]);
  expect((await journal.scrub()).sort()).toEqual([`${file}.replaced-3`, `${file}.v1-2.bak`]);
  expect(await journal.search({ words: "harmless", limit: 100 })).toHaveLength(60);
  expect((await journal.list()).map((session) => session.id)).toEqual([other.id]);
  const db = new Sqlite(file);
  expect([db.pragma("integrity_check", { simple: true }), db.prepare("SELECT * FROM checkpoints").all()]).toEqual([
    "ok",
    [],
  ]);
  db.close();
  expect(readdirSync(folder)).toContain("cambium.db.v1-1.bak");
  expect(holding()).toEqual([]);
});

test("a scrub that a reader holds up says so, and the next one finishes it", async () => {
  const { file, journal, id, holding } = await planted();
  const reader = new Sqlite(file);
  reader.exec("BEGIN; SELECT count(*) FROM entries");
  await journal.remove([id]);
  await expect(journal.scrub()).rejects.toThrow(/still on disk.*purge --deleted/);
  reader.close();
  await journal.scrub();
  expect(holding()).toEqual([]);
});
