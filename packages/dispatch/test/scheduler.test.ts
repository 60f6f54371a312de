import { openDatabase } from "@cambium/journal";
import type { Inbound, Role } from "@cambium/protocol";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import type { NewTask } from "../src/scheduler/book.ts";
import { createScheduler, type Scheduler } from "../src/scheduler/scheduler.ts";
import { type SchedulerSettings, schedulerSettings } from "../src/scheduler/settings.ts";
import { TASK_TABLES } from "../src/scheduler/store.ts";
import type { Author } from "../src/scheduler/task.ts";

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const who = (sender: string, role: Role, id = "a"): Author => ({ chat: { channel: "test", id }, sender, role });
const [ADMIN, GUEST, STRANGER] = [who("boss", "admin"), who("guest", "normal"), who("other", "normal", "b")];

function task(type: NewTask["schedule"]["type"], value: string, timezone = "UTC"): NewTask {
  return { prompt: `Do ${type}.`, context: "group", schedule: { type, value, timezone } };
}

async function rig(settings: Partial<SchedulerSettings> = {}) {
  const db = await openDatabase(":memory:", [TASK_TABLES, "CREATE TABLE queue (run TEXT)"]);
  const world = { admins: new Set(["boss", "deputy"]), open: false, broken: false, deserted: false };
  const start = (): Scheduler => {
    const scheduler = createScheduler({
      db,
      settings: schedulerSettings.scheduler.parse(settings),
      log: { debug() {}, info() {}, warn() {}, error() {} },
      roleOf: (_, sender) => (world.admins.has(sender) ? "admin" : "normal"),
      reaches: () => !world.deserted,
      queue: {
        busy: (_, id) => world.open && queued().some((run) => run.id === id),
        enqueue(_, inbound) {
          db.run("INSERT INTO queue VALUES (?)", JSON.stringify(inbound));
          return world.broken ? { status: "refused", reason: "Full.", retryAfterMs: 1 } : { status: "accepted" };
        },
      },
    });
    scheduler.start();
    return scheduler;
  };
  const queued = (): (Inbound & { text: string })[] =>
    db
      .all<{ run: string; text: string }>("SELECT run, run ->> '$.content[0].text' AS text FROM queue")
      .map(({ run, text }) => ({ ...JSON.parse(run), text }));
  const scheduler = start();
  return { scheduler, tasks: scheduler.tasks, start, queued, world };
}

beforeEach(() => void vi.useFakeTimers({ now: Date.parse("2026-06-01T00:00:00Z") }));
afterEach(() => void vi.useRealTimers());

test("a repeating task costs nothing while its chat is deserted", async () => {
  const { scheduler, tasks, queued, world } = await rig();
  await tasks.add(task("interval", String(MINUTE)), ADMIN);
  world.deserted = true;
  await vi.advanceTimersByTimeAsync(3 * MINUTE);
  world.deserted = false;
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect([queued().length, scheduler.status().skipped]).toEqual([1, 3]);
});

test("a clock that jumps is noticed within tick_ms", async () => {
  const { tasks, queued } = await rig({ tick_ms: 5000 });
  await tasks.add(task("once", "2026-06-02T00:00Z"), GUEST);
  await vi.advanceTimersByTimeAsync(1);
  vi.setSystemTime(Date.now() + DAY);
  await vi.advanceTimersByTimeAsync(4000);
  expect(queued()).toHaveLength(0);
  await vi.advanceTimersByTimeAsync(1000);
  expect(queued()).toHaveLength(1);
});

test("a one-off task 60 days ahead waits, while one for every minute runs", async () => {
  const { tasks, queued } = await rig();
  await tasks.add(task("once", "2026-07-31T00:00Z"), GUEST);
  const minutely = await tasks.add(task("cron", "* * * * *"), GUEST);
  await vi.advanceTimersByTimeAsync(3 * MINUTE);
  expect(queued().map(({ text }) => text.split("\n").at(-1))).toEqual(["Do cron.", "Do cron.", "Do cron."]);
  await tasks.update(minutely.id, { status: "done" }, GUEST);
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(queued()).toHaveLength(3);
  vi.setSystemTime(Date.now() + 60 * DAY);
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(queued().slice(3)).toMatchObject([{ text: expect.stringContaining("Do once.") }]);
  expect(await tasks.list(GUEST)).toMatchObject([{ status: "done", nextRunAt: null }, { status: "done" }]);
});

test.each([
  ["at 17:00 runs nothing", "2026-06-01T17:00+08:00", 0, "2026-06-02T06:00+08:00"],
  ["at 06:05 runs the missed slot once", "2026-06-02T06:05+08:00", 1, "2026-06-03T06:00+08:00"],
  ["a week later runs once for all that were missed", "2026-06-09T07:00+08:00", 1, "2026-06-10T06:00+08:00"],
])("restarting a daily 06:00 task %s", async (_, at, runs, next) => {
  const { scheduler, start, queued } = await rig();
  await scheduler.tasks.add(task("cron", "0 6 * * *", "Asia/Shanghai"), GUEST);
  scheduler.stop();
  vi.setSystemTime(Date.parse(at));
  const again = start();
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  expect(queued()).toHaveLength(runs);
  expect(again.status().nextRunAt).toBe(Date.parse(next));
});

test("a run that cannot be queued leaves the task due, and is queued once when it can be", async () => {
  const { scheduler, queued, world } = await rig();
  const { nextRunAt } = await scheduler.tasks.add(task("interval", String(DAY / 24)), GUEST);
  world.broken = true;
  await vi.advanceTimersByTimeAsync(60 * MINUTE + 500);
  expect(queued()).toEqual([]);
  expect(scheduler.status()).toMatchObject({ nextRunAt, failed: 1, dispatched: 0 });
  world.broken = false;
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(queued()).toHaveLength(1);
  expect(scheduler.status()).toMatchObject({ dispatched: 1, lastDelayMs: 1000, maxDelayMs: 1000 });
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  expect(scheduler.status().maxDelayMs).toBe(0);
});

test("a task whose last run is not over skips its turn", async () => {
  const { scheduler, world } = await rig();
  await scheduler.tasks.add(task("interval", "60000"), GUEST);
  world.open = true;
  await vi.advanceTimersByTimeAsync(5 * MINUTE);
  world.open = false;
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(scheduler.status()).toMatchObject({ dispatched: 2, skipped: 4 });
});

test("a paused task does not catch up when resumed, and a new prompt keeps its time", async () => {
  const { tasks, queued } = await rig();
  const { id } = await tasks.add(task("interval", "60000"), GUEST);
  await tasks.update(id, { status: "paused" }, GUEST);
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  await tasks.update(id, { status: "active" }, GUEST);
  await vi.advanceTimersByTimeAsync(MINUTE - 1);
  expect(queued()).toEqual([]);
  await tasks.update(id, { prompt: "New.", context: "isolated" }, GUEST);
  await vi.advanceTimersByTimeAsync(2);
  expect(queued()).toMatchObject([{ text: expect.stringContaining("New."), isolated: true }]);
});

test("a bad change leaves the task as it was, and a new time revives a finished one", async () => {
  const { tasks } = await rig();
  const added = await tasks.add(task("once", "2026-06-01T00:01Z"), GUEST);
  await expect(tasks.update(added.id, { type: "cron" }, GUEST)).rejects.toThrow("needs a schedule_value");
  await expect(tasks.update(added.id, { value: "soon", status: "paused" }, GUEST)).rejects.toThrow("not a date");
  expect(await tasks.list(GUEST)).toEqual([added]);
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  await expect(tasks.update(added.id, { status: "active" }, GUEST)).rejects.toThrow("in the past");
  expect((await tasks.update(added.id, { value: "2026-06-02T00:00Z" }, GUEST)).status).toBe("active");
});

test("tasks are limited for a chat and for the bot, and finished ones neither count nor pile up", async () => {
  const { tasks } = await rig({ max_tasks_per_chat: 2, max_tasks: 3 });
  const add = (by: Author) => tasks.add(task("cron", "@daily"), by);
  let finished = "";
  for (let round = 0; round < 5; round++)
    finished = (await tasks.update((await add(GUEST)).id, { status: "done" }, GUEST)).id;
  await add(GUEST);
  await add(GUEST);
  expect(await tasks.list(GUEST)).toHaveLength(4);
  await expect(add(GUEST)).rejects.toThrow("max_tasks_per_chat");
  await expect(tasks.update(finished, { status: "active" }, GUEST)).rejects.toThrow("max_tasks_per_chat");
  await add(STRANGER);
  await expect(add(STRANGER)).rejects.toThrow("(scheduler.max_tasks)");
});

describe("authority", () => {
  async function authority(creator: Author) {
    const { scheduler, tasks, queued, world } = await rig();
    const { id } = await tasks.add(task("interval", "60000"), creator);
    const nextRole = async (): Promise<Role | undefined> => {
      await vi.advanceTimersByTimeAsync(MINUTE);
      return queued().at(-1)?.role;
    };
    const edit = (by: Author) => tasks.update(id, { prompt: "Other." }, by);
    return { scheduler, tasks, queued, admins: world.admins, nextRole, edit };
  }

  test("falls with its creator's, also for a run that is already queued", async () => {
    const { scheduler, queued, admins, nextRole } = await authority(ADMIN);
    expect(await nextRole()).toBe("admin");
    admins.delete("boss");
    expect(scheduler.authorityOf(queued()[0]?.id ?? "")).toBe("normal");
    expect(await nextRole()).toBe("normal");
  });

  test("is raised neither by a promotion nor by an admin's update", async () => {
    const { admins, nextRole, edit } = await authority(GUEST);
    admins.add("guest");
    await edit({ ...GUEST, role: "admin" });
    await edit(who("boss", "admin", "elsewhere"));
    expect(await nextRole()).toBe("normal");
  });

  test("falls with that of anyone who changed the task", async () => {
    const { admins, nextRole, edit } = await authority(ADMIN);
    await edit(who("deputy", "admin", "elsewhere"));
    expect(await nextRole()).toBe("admin");
    admins.delete("deputy");
    expect(await nextRole()).toBe("normal");
  });

  test("does not return to words that a guest wrote while the creator was demoted", async () => {
    const { admins, nextRole, edit } = await authority(ADMIN);
    await expect(edit(GUEST)).rejects.toThrow("more authority");
    admins.delete("boss");
    await edit(GUEST);
    admins.add("boss");
    expect(await nextRole()).toBe("normal");
  });

  test("keeps a normal chat from another's tasks", async () => {
    const { tasks, edit } = await authority(GUEST);
    await expect(edit(STRANGER)).rejects.toThrow("Only an admin");
    await expect(tasks.list(STRANGER, GUEST.chat)).rejects.toThrow("Only an admin");
    expect(await tasks.list(STRANGER)).toEqual([]);
  });
});
