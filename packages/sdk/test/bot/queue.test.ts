import { PassThrough } from "node:stream";
import { waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { createBot } from "../../src/index.ts";
import { ADMIN, echo, startRig, WORK, workTool } from "./rig.ts";

const HANG = { text: "late", fault: { type: "hang" } } as const;

test("a message is answered in its chat, and the conversation outlives unloading and a restart", async () => {
  await using rig = await startRig(echo, { config: { bus: { max_idle_chats: 0 } } });
  expect(await rig.ask("one")).toContain("one");
  await waitFor(async () => (await rig.bot.services.queue.stats()).loadedChats === 0);
  await rig.ask("two");
  await rig.restart();
  await rig.ask("three");
  expect(rig.server.requests.at(-1)?.text).toMatch(/one.*two.*three/s);
  expect(rig.server.requests.map(({ extendsPrevious }) => extendsPrevious)).toEqual([true, true, true]);
  expect(rig.posts).toHaveLength(3);
});

test("a chat's messages and notes keep their order, while other chats and status commands go ahead", async () => {
  await using rig = await startRig([HANG, "other", "second"], { config: { bus: { per_chat_rate_limit_max: 2 } } });
  const first = await rig.send("first");
  await rig.server.waitForRequest();
  await rig.host.accept({ type: "note", text: "an aside", chat: "a", id: "aside", sender: "someone" });
  const second = await rig.send("second");
  const other = await rig.send("elsewhere", { chat: "b" });
  await rig.replyTo(other);
  const status = await rig.send("/status", ADMIN);
  await rig.replyTo(status);
  rig.server.release();
  await rig.replyTo(second);
  expect(rig.posts.map(({ replyTo }) => replyTo)).toEqual([other, status, first, second]);
  expect(rig.server.requests.at(-1)?.lastText).toMatch(/an aside.*second/s);
});

test("an id is taken once in a chat, before and after its answer, and a post's key is delivered once", async () => {
  await using rig = await startRig(echo);
  const offer = async (chat: string) =>
    (await rig.host.accept({ ...rig.host.parse("hello"), chat, id: "same", sender: "someone" })).status;
  expect(await Promise.all([offer("a"), offer("a"), offer("b")])).toEqual(["accepted", "duplicate", "accepted"]);
  const notice = { chat: { channel: "test", id: "a" }, key: "news", kind: "notice", text: "news" } as const;
  await Promise.all([rig.host.post(notice), rig.host.post(notice)]);
  await waitFor(() => rig.posts.length === 3);
  await rig.restart();
  expect(await offer("a")).toBe("duplicate");
  await rig.host.post(notice);
  await rig.ask("last");
  expect(rig.posts).toHaveLength(4);
  expect(await rig.host.receipt(notice.chat, "news")).toMatch(/^receipt-/);
});

test("an inbound that is enqueued in a transaction stands or falls with it", async () => {
  await using rig = await startRig(echo);
  const { db, queue } = rig.bot.services;
  const task = (id: string) => ({ ...rig.host.parse(id), chat: "a", id, sender: "x", door: "scheduler" });
  const failing = db.write(() => {
    queue.enqueue("test", task("lost"));
    throw new Error("rolled back");
  });
  await expect(failing).rejects.toThrow("rolled back");
  await db.write(() => queue.enqueue("test", task("kept")));
  await rig.replyTo("kept");
  expect(rig.posts).toHaveLength(1);
});

test("an isolated inbound knows nothing of its chat, which learns nothing of it", async () => {
  await using rig = await startRig(echo);
  await rig.ask("remember apples");
  await rig.ask("count pears", { isolated: true });
  await rig.ask("and now");
  const [, alone, later] = rig.server.requests;
  expect(alone?.text).not.toContain("apples");
  expect(later?.text).not.toContain("pears");
});

test("what is queued behind /clear runs in the fresh conversation, also after a restart", async () => {
  await using rig = await startRig([HANG, "fresh", "still fresh"]);
  await rig.send("old secret", ADMIN);
  await rig.send("/clear", ADMIN);
  const behind = await rig.send("new topic", ADMIN);
  await rig.server.waitForRequest();
  rig.server.release();
  await rig.replyTo(behind);
  await rig.restart();
  await rig.ask("more", ADMIN);
  expect(rig.posts.map(({ text }) => text.slice(0, 15))).toEqual(["late", "Started a fresh", "fresh", "still fresh"]);
  expect(rig.server.requests.at(-1)?.text).toContain("new topic");
  expect(rig.server.requests.at(-1)?.text).not.toContain("old secret");
});

test("/stop ends a turn at once, but not for another sender", async () => {
  await using rig = await startRig([HANG]);
  const id = await rig.send("slow");
  await rig.server.waitForRequest();
  expect(await rig.ask("/stop", { sender: "another" })).toContain("Only an admin");
  await rig.send("/stop");
  expect((await rig.replyTo(id)).text).toBe("Interrupted.");
});

test("a turn that nobody queued is posted, unless it was started at this machine", async () => {
  await using rig = await startRig(echo);
  await rig.host.withSession({ channel: "test", id: "a" }, async ({ journal, info }) => {
    for (const door of ["terminal", "runtime"]) {
      const origin = { door, sender: "x", role: "normal" } as const;
      await journal.submit(info.id, { type: "message", key: door, origin, content: [{ type: "text", text: door }] });
    }
    const origin = { door: "runtime", sender: "x", role: "agent" } as const;
    await journal.submit(info.id, { type: "note", key: "n", origin, text: "Job 1 is done.", topic: "job_report:1" });
  });
  await waitFor(() => rig.posts.length === 2);
  expect(rig.posts.map(({ text }) => text).sort()).toEqual(["Job 1 is done.", expect.stringContaining("runtime")]);
});

test("a full queue and a chat over its rate refuse into the dead letters, and take the same id later", async () => {
  const bus = {
    max_pending_inbound: 3,
    per_chat_rate_limit_max: 2,
    overload_pending_threshold: 2,
    overload_backoff_ms: 50,
  };
  await using rig = await startRig([HANG, HANG, "b", "c"], { config: { bus } });
  const offer = (chat: string, id: string) => rig.host.accept({ ...rig.host.parse(id), chat, id, sender: "someone" });
  await offer("a", "1");
  await offer("a", "2");
  expect(await offer("a", "3")).toMatchObject({ status: "refused", reason: expect.stringContaining("rate limit") });
  await offer("b", "4");
  expect(await offer("c", "5")).toMatchObject({ reason: expect.stringContaining("full"), retryAfterMs: 1000 });
  const { db, queue } = rig.bot.services;
  expect(
    db.all("SELECT id, available_at - at AS held FROM inbound WHERE available_at > at AND state != 'dead'"),
  ).toEqual([{ id: "4", held: 50 }]);
  expect((await queue.deadLetters.list()).map(({ excerpt }) => excerpt)).toEqual(["3", "5"]);

  await rig.server.waitForRequest(2);
  rig.server.release();
  await waitFor(async () => (await queue.stats()).inbound.processing === 0 && rig.posts.length === 3);
  expect(await offer("c", "5")).toEqual({ status: "accepted" });
  await rig.replyTo("5");
  expect((await queue.stats()).inbound.dead).toBe(1);
});

test("a chat over its rate is heard again once the window has passed", async () => {
  const bus = { per_chat_rate_limit_max: 1, per_chat_rate_limit_window_ms: 5000 };
  await using rig = await startRig(echo, { config: { bus } });
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const offer = (id: string) => rig.host.accept({ ...rig.host.parse(id), chat: "a", id, sender: "someone" });
  await rig.ask("1");
  vi.advanceTimersByTime(4999);
  expect(await offer("2")).toMatchObject({ status: "refused", retryAfterMs: 1 });
  vi.advanceTimersByTime(1);
  expect(await offer("2")).toEqual({ status: "accepted" });
  await rig.replyTo("2");
});

test("a chat is unloaded once it has been idle for idle_unload_ms", async () => {
  await using rig = await startRig(echo, { config: { bus: { idle_unload_ms: 5 } } });
  await rig.ask("one");
  await waitFor(async () => (await rig.bot.services.queue.stats()).loadedChats === 0);
  await rig.ask("two");
  expect(rig.server.requests.at(-1)?.text).toMatch(/one.*two/s);
});

test("a stop lets a turn finish, and leaves the messages behind it for the next start", async () => {
  const work = workTool(true);
  await using rig = await startRig([WORK, "first done", "second done"], { tools: work.tools });
  await rig.send("first", ADMIN);
  const second = await rig.send("second");
  await waitFor(work.runs);
  const stopping = rig.bot.stop();
  await waitFor(() => rig.bot.services.phase === "draining");
  work.release();
  await stopping;
  expect(rig.posts.map(({ text }) => text)).toEqual(["first done"]);
  await rig.restart();
  expect((await rig.replyTo(second)).text).toBe("second done");
});

test("a turn that outlasts the drain goes on at the next start without running its tool again", async () => {
  const work = workTool();
  await using rig = await startRig([WORK, HANG, "done"], {
    tools: work.tools,
    config: { bus: { drain_timeout_ms: 0 } },
  });
  const id = await rig.send("go", ADMIN);
  await rig.server.waitForRequest(2);
  await rig.restart();
  expect((await rig.replyTo(id)).text).toBe("done");
  expect([work.runs(), rig.posts.length]).toEqual([1, 1]);
});

test("a second bot on the same data is refused", async () => {
  await using rig = await startRig(echo);
  await expect(createBot({ cwd: rig.scratch.project, env: rig.scratch.env() })).rejects.toThrow(
    "Another bot is running",
  );
});

test("a chat follows a change of the configured model", async () => {
  await using rig = await startRig(echo);
  await rig.ask("one");
  await rig.restart({ model: "newer" });
  await rig.ask("two");
  expect(rig.server.requests.map(({ model }) => model)).toEqual(["scripted", "newer"]);
});

test("with no channel the bot chats on its console, answers what came before /exit, and stops", async () => {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
  await using rig = await startRig(["\u001b[2Jone", "two"], { channels: [], console: { input, output } });
  input.write("\uFEFF/dlq\r\nhello\r\n\r\nagain\r\n/exit\r\nnever\r\n");
  await rig.bot.stopped;
  expect(output.read().split("\n").sort()).toEqual(["", "There are no dead letters.", "[2Jone", "two"]);
  expect(rig.server.requests).toHaveLength(2);
});
