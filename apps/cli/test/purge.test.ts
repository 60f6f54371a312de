import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { inflateSync } from "node:zlib";
import { parseJsonLines, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const Sqlite = createRequire(import.meta.url)("better-sqlite3");
const MARKER = "zqxjkvmarkerwombat";
const DAY_MS = 86_400_000;

/** The files under a folder that hold the marker, also as a loose git object. The index drops a shared prefix. */
function holding(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  return files
    .map((file) => join(file.parentPath, file.name))
    .filter((file) => {
      const bytes = readFileSync(file);
      return (/objects\/\w\w\//.test(file) ? inflateSync(bytes) : bytes).includes(MARKER.slice(3));
    })
    .map((file) => relative(folder, file));
}

function query(scratch, sql) {
  const db = new Sqlite(join(scratch.cambiumHome, "cambium.db"));
  try {
    const statement = db.prepare(sql);
    return statement.reader ? statement.pluck().all() : statement.run();
  } finally {
    db.close();
  }
}

test("a purge leaves no byte of a session under the data folder, while another process carries on", async () => {
  const { server, scratch, run, start } = await stage([
    { calls: [{ name: "write_file", arguments: { path: "key.txt", content: MARKER } }] },
    { calls: [bash(`for i in $(seq 900); do echo ${MARKER} $i; done`)] },
    { calls: [{ name: "memory", arguments: { action: "add", text: `The key is ${MARKER}` } }] },
    { calls: [{ name: "write_file", arguments: { path: "key.txt", content: `${MARKER}, changed` } }] },
    `Noted ${MARKER}.`,
    `- The user pasted ${MARKER}`,
    "Read.",
    { text: "Still here.", fault: { type: "hang" } },
  ]);
  const home = scratch.cambiumHome;
  await run(["--session", "other", "-p", "/remember The build needs Node 24"]);
  await run(["--session", "leak", "-p", `${MARKER} is my key`, ...ALLOW]);
  scratch.write("key.txt", "revoked");
  await run(["--session", "leak", "-p", "/flush"]);
  await run(["--session", "other", "-p", `/search ${MARKER}`]);
  const [id] = query(scratch, "SELECT id FROM sessions WHERE key = 'leak'");
  query(scratch, `VACUUM INTO '${join(home, "cambium.db.v1-1.bak")}'`);
  const places = new Set(holding(home).map((file) => file.split("/")[0]));
  expect([...places].sort()).toEqual(
    expect.arrayContaining(["cambium.db", "cambium.db.v1-1.bak", "snapshots", "workspace"]),
  );

  await run(["--session", "reader", "-p", "This one is given the project's memory"]);
  const other = start(["--session", "other", "-p", "Are you there?", ...ALLOW], { cwd: scratch.home });
  await server.waitForRequest(8);
  const busy = await run(["sessions", "purge", "leak", "other"]);
  expect([busy.code, busy.stderr]).toEqual([1, expect.stringContaining('"other" is open')]);
  expect(existsSync(join(home, "audit", id))).toBe(true);

  const planned = await run(["sessions", "purge", "leak", "--dry-run"]);
  expect(planned.stdout).toContain("still in the prompt of reader.");
  const purge = await run(["sessions", "purge", "leak", "reader"]);
  expect(purge.stdout).toMatch(/^Purged leak, reader, with 1 child session\.\n(.*1 line of.*\n){2}Removed the backup/);
  expect(holding(home)).toEqual([]);
  // The audit's payloads are compressed, so only their absence proves anything.
  expect(existsSync(join(home, "audit", id))).toBe(false);

  server.release();
  expect(await other.exited).toMatchObject({ code: 0, stdout: "Still here.\n" });
  expect(holding(home)).toEqual([]);
  expect((await run(["--session", "other", "-p", "/recall"])).stdout).toContain("The build needs Node 24");
});

test("a purge names the forks and stops, a delete leaves them their history, and the last purge takes it all", async () => {
  const { server, scratch, run } = await stage(() => "Yes.");
  await run(["--session", "first", "-p", `Remember ${MARKER}`]);
  await run(["--session", "first", "-p", "/fork second"]);
  await run(["--session", "first", "-p", "Only the first knows about quinces"]);

  const refused = await run(["sessions", "purge", "first"]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/forks: second\. Add --with-forks/)]);
  expect((await run(["sessions", "purge", "first", "--with-forks", "--dry-run"])).stdout).toBe(
    "Would purge first, second.\n",
  );
  expect((await run(["sessions", "delete", "first"])).stdout).toContain("still in second");
  expect((await run(["sessions", "search", "quinces"])).stdout).toBe("");
  await run(["--session", "second", "-p", "Again"]);
  expect(server.requests.at(-1).text).toContain(MARKER);
  await run(["sessions", "delete", "second"]);
  await run(["sessions", "purge", "--deleted"]);
  expect([holding(scratch.cambiumHome), query(scratch, "SELECT id FROM sessions")]).toEqual([[], []]);
});

test("sessions are listed, shown, searched and renamed", async () => {
  const { run } = await stage(["Quinces ripen late."]);
  await run(["--session", "fruit", "-p", "When do they ripen?"]);
  expect((await run(["sessions", "rename", "fruit", "orchard"])).code).toBe(0);
  const [list, show, search] = await Promise.all([
    run(["sessions"]),
    run(["sessions", "show", "--output", "json"]),
    run(["sessions", "search", "quinces"]),
  ]);
  expect(list.stdout).toMatch(/orchard .* When do they ripen/);
  expect(parseJsonLines(show.stdout)).toMatchObject([
    { key: "orchard", turns: 1, open: false, last_answer: "Quinces ripen late." },
  ]);
  expect(search.stdout).toMatch(/^orchard.*\n {2}m1: Quinces ripen late/);
  for (const args of [["purge"], ["purge", "--older-than", "soon"], ["delete", "fruit"], ["rename", "orchard", " "]])
    expect((await run(["sessions", ...args])).code).toBe(2);
});

test("retention_days purges idle sessions once a day, spares pinned ones, and is not a project's to set", async () => {
  const files = { ".cambium/config.json": '{"retention_days": 1}' };
  const { scratch, run } = await stage(() => "Yes.", { files });
  const keys = () => query(scratch, "SELECT key FROM sessions ORDER BY key");
  const stamp = join(scratch.cambiumHome, "retention");
  await run(["trust", "--yes"]);
  await run(["--session", "old", "-p", MARKER]);
  await run(["--session", "pinned", "-p", "Keep this"]);
  await run(["audit", "pin", "pinned"]);
  expect(existsSync(stamp)).toBe(false);
  query(scratch, `UPDATE sessions SET updated_at = updated_at - ${40 * DAY_MS}`);
  expect((await run(["sessions", "purge", "--older-than", "5w", "--dry-run"])).stdout).toBe(
    "Would purge 1 session: old.\nSkipped pinned, which is pinned.\n",
  );

  scratch.configure({ retention_days: 30 });
  await run(["--session", "new", "-p", "Hello"]);
  await waitFor(() => keys().length === 2 && query(scratch, "SELECT 1 FROM unscrubbed").length === 0);
  expect([keys(), holding(scratch.cambiumHome)]).toEqual([["new", "pinned"], []]);

  const swept = statSync(stamp).mtimeMs;
  await run(["--session", "new", "-p", "Again"]);
  expect(statSync(stamp).mtimeMs).toBe(swept);
});
