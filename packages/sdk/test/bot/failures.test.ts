import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { inspectDatabase } from "@cambium/journal/backup";
import { DeliveryError, type Provider, UNKNOWN_USAGE } from "@cambium/protocol";
import { createScratch, type Reply, waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { deadLettersOf, migrationHistory, openBotDatabase } from "../../src/bot/index.ts";
import { MIGRATIONS } from "../../src/bot/migrations.ts";
import { journalOf } from "../../src/index.ts";
import { storesOf } from "../../src/program.ts";
import { removeFiles, scrubStores } from "../../src/removal/index.ts";
import { ADMIN, echo, startRig, WORK, workTool } from "./rig.ts";

const status = (code: number): Reply => ({ fault: { type: "status", status: code } });
const HANG: Reply = { fault: { type: "hang" } };
const bus = { max_attempts: 3, retry_backoff_ms: 1, poll_ms: 20 };

test("provider errors use the queue's attempts; the dead letter tells its chat, and its replay continues the turn", async () => {
  const work = workTool();
  const script = [status(503), status(503), WORK, status(503), status(503), status(503)];
  await using rig = await startRig(script, { tools: work.tools, config: { bus } });
  const id = await rig.send("do it", ADMIN);
  expect((await rig.replyTo(id, "notice")).text).toMatch(/could not be answered.*503.*\/dlq replay in-1/s);
  expect(rig.server.requests).toHaveLength(6);
  expect(await rig.ask("/dlq list inbound", ADMIN)).toMatch(/in-1 .* test:a {2}attempts: 3 {2}"do it"/);

  rig.server.enqueue("finished");
  expect(await rig.ask("/dlq replay in-1", ADMIN)).toBe("Replayed 1: in-1.");
  expect((await rig.replyTo(id, "answer")).text).toBe("finished");
  const [failed, replayed] = rig.server.requests.slice(-2);
  expect(replayed?.messages).toEqual(failed?.messages);
  expect(work.runs()).toBe(1);
});

test("an error that cannot pass is not retried, and its replay after later messages says which one is meant", async () => {
  const replay = { calls: [{ name: "replay_dead_letters" }] };
  const script = [status(400), { calls: [{ name: "list_dead_letters" }] }, replay, "replayed", "at last"];
  await using rig = await startRig(script, { config: { bus } });
  const id = await rig.send("the first");
  await rig.replyTo(id, "notice");
  expect(await rig.ask("/dlq replay all")).not.toContain("Replayed");
  await rig.ask("mend it", ADMIN);
  expect((await rig.replyTo(id, "answer")).text).toBe("at last");
  expect(rig.server.requests[2]?.lastText).toContain('"the first"');
  expect(rig.server.requests.at(-1)?.lastText).toMatch(/came earlier.*the first/s);
});

test("a dead letter that another process replays is found by the running bot within poll_ms", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  await using rig = await startRig([status(400), "answered"], { config: { bus } });
  const id = await rig.send("hello");
  await waitFor(async () => (await rig.bot.services.queue.stats()).inbound.dead);
  const [db, journal] = [await openBotDatabase(rig.bot.services.dirs), await journalOf(rig.bot.services)];
  await deadLettersOf(db, journal.outbox).replay("inbound");
  db.close();
  await journal.close();
  vi.advanceTimersByTime(bus.poll_ms);
  expect((await rig.replyTo(id, "answer")).text).toBe("answered");
});

test("max_retry_backoff_ms caps the wait before a model is asked again, and before a post is sent again", async () => {
  const config = { bus: { retry_backoff_ms: 60_000, max_retry_backoff_ms: 1 } };
  const deliver = vi.fn().mockRejectedValueOnce(new Error("down"));
  await using rig = await startRig([status(503), "answered"], { config }, { deliver });
  expect([await rig.ask("hello"), deliver.mock.calls.length]).toEqual(["answered", 2]);
});

test("a turn without progress is tried again, while one in a tool is left alone", async () => {
  const work = workTool(true);
  const config = { bus: { ...bus, max_attempts: 100, processing_timeout_ms: 300 } };
  let hung = 0;
  await using rig = await startRig(
    ({ text, results }) =>
      text.includes("stall") ? (hung++ < 2 ? HANG : "recovered") : results.length ? "done" : WORK,
    { tools: work.tools, config },
  );
  const slow = await rig.send("work", ADMIN);
  await waitFor(work.runs);
  expect(await rig.ask("stall", { chat: "b" })).toBe("recovered");
  work.release();
  expect((await rig.replyTo(slow)).text).toBe("done");
  expect(rig.server.requests.at(-1)?.results[0]?.text).toContain("worked");
  expect(rig.posts).toHaveLength(2);
});

test("a reply that keeps arriving is progress, although none of it is text", async () => {
  const provider: Provider = {
    describe: async () => ({ window: null, maxInputTokens: null }),
    async complete({ model }, { onChunk, signal }) {
      for (const until = Date.now() + 900; Date.now() < until; onChunk?.()) await setImmediate(undefined, { signal });
      return { model, blocks: [{ type: "text", text: "whole" }], stop: "end", usage: UNKNOWN_USAGE };
    },
  };
  const config = { bus: { max_attempts: 1, processing_timeout_ms: 600 } };
  await using rig = await startRig([], { provider, config });
  expect(await rig.ask("write a long file")).toBe("whole");
});

test("max_turns holds for a message across its tries", async () => {
  const work = workTool();
  const wait = { fault: { type: "status", status: 429, headers: { "retry-after": "600" } } } as const;
  await using rig = await startRig([WORK, wait, WORK], { tools: work.tools, config: { bus, max_turns: 2 } });
  expect(await rig.ask("go", ADMIN)).toContain("limit of 2 model turns");
  expect(rig.server.requests).toHaveLength(3);
});

test("a failure after the turn has ended is mended from the journal, without the model or its tools", async () => {
  const work = workTool();
  let failures = 1;
  const review = (): boolean => {
    if (failures-- > 0) throw new Error("The router broke.");
    return true;
  };
  await using rig = await startRig([WORK, "kept"], { tools: work.tools, parts: [() => ({ review })], config: { bus } });
  expect(await rig.ask("go", ADMIN)).toBe("kept");
  expect([work.runs(), rig.server.requests.length, rig.posts.length]).toEqual([1, 2, 1]);
});

test("posts are retried in order; a Retry-After costs no attempt, and a dead one makes way and can be replayed", async () => {
  const slow = new DeliveryError("slow down", { retryAfterMs: 1 });
  const broken = new Error("broken pipe");
  const faults = [slow, slow, slow, broken, broken, undefined, broken, broken, broken];
  const tried: string[] = [];
  await using rig = await startRig(
    echo,
    { config: { bus } },
    {
      async deliver(_chat, { entry }) {
        tried.push(entry);
        const fault = faults.shift();
        if (fault) throw fault;
        return "";
      },
    },
  );
  for (const key of ["1", "2", "3"])
    await rig.host.post({ chat: { channel: "test", id: "a" }, key, kind: "notice", text: key });
  await waitFor(() => rig.posts.length === 2);
  expect(tried.join("")).toBe("1111112223");
  const { deadLetters } = rig.bot.services.queue;
  const [letter] = await deadLetters.list("outbound");
  expect(letter).toMatchObject({ chat: "test:a", attempts: 3, reason: "broken pipe", excerpt: "2" });
  await deadLetters.replay(letter?.id ?? "");
  await waitFor(() => rig.posts.length === 3);
});

test("posts wait out a channel that is down and a restart, and those past the cap become dead letters", async () => {
  let down: string | undefined = "No connection.";
  let tries = 0;
  await using rig = await startRig(
    echo,
    { config: { bus: { ...bus, max_pending_outbound: 2 } } },
    {
      unready: () => down,
      async deliver() {
        tries += 1;
        if (down) throw new Error(down);
        return "";
      },
    },
  );
  for (const key of ["1", "2", "3"])
    await rig.host.post({ chat: { channel: "test", id: "a" }, key, kind: "notice", text: key });
  await waitFor(() => tries > 5);
  await rig.restart();
  down = undefined;
  await waitFor(() => rig.posts.length === 2);
  expect(await rig.bot.services.queue.deadLetters.list()).toMatchObject([
    { excerpt: "3", reason: expect.stringContaining("full") },
  ]);
});

test("a migration that fails names its backup and leaves the history as it was", async () => {
  await using scratch = createScratch({ git: false });
  const dirs = { data: scratch.cambiumHome };
  (await openBotDatabase(dirs)).close();
  const failure = await openBotDatabase(dirs, [...MIGRATIONS, { name: "bad", sql: "DROP TABLE missing" }]).catch(
    String,
  );
  expect(existsSync(/a copy is in (.*\.bak)/.exec(String(failure))?.[1] ?? "")).toBe(true);
  const db = await openBotDatabase(dirs, [...MIGRATIONS, { name: "good", sql: "CREATE TABLE more (x)" }]);
  expect(migrationHistory(db).map(({ name }) => name)).toEqual([...MIGRATIONS.map(({ name }) => name), "good"]);
  db.close();
});

test("purging a session leaves none of its messages in the bot's database", async () => {
  await using rig = await startRig(["fine", status(400)], { config: { bus } });
  await rig.ask("marker one");
  await rig.ask("marker two");
  const { journal, dirs, queue } = rig.bot.services;
  await waitFor(async () => (await queue.stats()).inbound.dead);
  await removeFiles(storesOf(rig.bot.services), await journal.list());
  expect(await queue.deadLetters.list()).toEqual([]);
  await rig.bot.stop();
  const files = readdirSync(dirs.data).filter((name) => name.startsWith("bot.db"));
  expect(files.filter((name) => readFileSync(join(dirs.data, name)).includes("marker"))).toEqual([]);
});

test("a purge reaches the copies of the bot's database, and leaves them at their version", async () => {
  await using rig = await startRig([status(400)], { config: { bus } });
  await rig.ask("marker");
  const { journal, dirs, db, queue } = rig.bot.services;
  await waitFor(async () => (await queue.stats()).inbound.dead);
  const [old, broken] = [join(dirs.data, "bot.db.v1-1.bak"), join(dirs.data, "bot.db.replaced-2")];
  db.exec(`VACUUM INTO '${old}'`);
  const copy = new DatabaseSync(old);
  copy.exec("DROP TABLE webhook_replies; PRAGMA user_version = 1");
  copy.close();
  writeFileSync(broken, "marker ".repeat(1000));

  const stores = storesOf(rig.bot.services);
  await removeFiles(stores, await journal.list());
  expect(await scrubStores(journal, stores)).toEqual([broken]);
  await rig.bot.stop();
  const files = readdirSync(dirs.data).filter((name) => name.startsWith("bot.db"));
  expect(files.filter((name) => readFileSync(join(dirs.data, name)).includes("marker"))).toEqual([]);
  expect(inspectDatabase(old, MIGRATIONS.length)).toBe(1);
});

test("a chat whose session is open elsewhere waits without trying for its lock or using an attempt", async () => {
  await using rig = await startRig(echo, { config: { bus: { ...bus, max_attempts: 1 } } });
  await rig.ask("one");
  await rig.restart();
  const { journal } = rig.bot.services;
  const terminal = await journalOf(rig.bot.services);
  await terminal.own((await terminal.find("test:a"))?.id ?? "");
  const [owned, own] = [vi.spyOn(journal, "owned"), vi.spyOn(journal, "own")];
  const id = await rig.send("two");
  await waitFor(() => owned.mock.calls.length > 3);
  expect(own).not.toHaveBeenCalled();
  await terminal.close();
  expect((await rig.replyTo(id)).text).toContain("two");
});

test("a command that a crash cut short is answered as unknown, and is not run again", async () => {
  await using rig = await startRig(echo);
  await rig.ask("hello");
  const { db, queue } = rig.bot.services;
  await rig.host.withSession({ channel: "test", id: "a" }, async (session) => {
    // What a kill leaves behind: the row taken up, and the command started in the journal.
    await session.append([
      { type: "command", key: "cut", line: "/clear", origin: { door: "test", replyTo: "cut", ...ADMIN } },
    ]);
    await db.write(() => {
      queue.enqueue("test", { type: "command", line: "/clear", chat: "a", id: "cut", ...ADMIN });
      db.run(
        "UPDATE inbound SET state = 'processing', session = ?, available_at = ? WHERE id = 'cut'",
        session.info.id,
        2 ** 50,
      );
    });
  });
  await rig.restart();
  await rig.send("/status");
  expect((await rig.replyTo("cut")).text).toContain("outcome is unknown");
});
