import type { Role } from "@cambium/protocol";
import Database from "better-sqlite3";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import type { NewTask } from "../src/scheduler/book.ts";
import { createScheduler, type Scheduler, type TaskRun } from "../src/scheduler/scheduler.ts";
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

function rig(settings: Partial<SchedulerSettings> = {}) {
  const db = new Database(":memory:").exec(`${TASK_TABLES} CREATE TABLE queue (run TEXT)`);
  const world = { admins: new Set(["boss", "deputy"]), open: false, broken: false };
  const start = (): Scheduler => {
    const scheduler = createScheduler({
      db,
      settings: schedulerSettings.scheduler.parse(settings),
      log: { debug() {}, info() {}, warn() {}, error() {} },
      roleOf: (_, sender) => (world.admins.has(sender) ? "admin" : "normal"),
      isOpen: (_, id) => world.open && queued().some((run) => run.id === id),
      enqueue(run) {
        db.prepare("INSERT INTO queue VALUES (?)").run(JSON.stringify(run));
        if (world.broken) throw new Error("Disk full.");
      },
    });
    scheduler.start();
    return scheduler;
  };
  const queued = (): TaskRun[] =>
    db
      .prepare<[], { run: string }>("SELECT run FROM queue")
      .all()
      .map(({ run }) => JSON.parse(run));
  const scheduler = start();
  return { scheduler, tasks: scheduler.tasks, start, queued, world };
}

beforeEach(() => void vi.useFakeTimers({ now: Date.parse("2026-06-01T00:00:00Z") }));
afterEach(() => void vi.useRealTimers());

test("a one-off task 60 days ahead waits, while one for every minute runs", () => {
  const { tasks, queued } = rig();
  tasks.add(task("once", "2026-07-31T00:00Z"), GUEST);
  const minutely = tasks.add(task("cron", "* * * * *"), GUEST);
  vi.advanceTimersByTime(3 * MINUTE);
  expect(queued().map(({ text }) => text.split("\n").at(-1))).toEqual(["Do cron.", "Do cron.", "Do cron."]);
  tasks.update(minutely.id, { status: "done" }, GUEST);
  vi.advanceTimersByTime(5 * MINUTE);
  expect(queued()).toHaveLength(3);
  vi.setSystemTime(Date.now() + 60 * DAY);
  vi.advanceTimersByTime(5 * MINUTE);
  expect(queued().slice(3)).toMatchObject([{ text: expect.stringContaining("Do once.") }]);
  expect(tasks.list(GUEST)).toMatchObject([{ status: "done", nextRunAt: null }, { status: "done" }]);
});

test.each([
  ["at 17:00 runs nothing", "2026-06-01T17:00+08:00", 0, "2026-06-02T06:00+08:00"],
  ["at 06:05 runs the missed slot once", "2026-06-02T06:05+08:00", 1, "2026-06-03T06:00+08:00"],
  ["a week later runs once for all that were missed", "2026-06-09T07:00+08:00", 1, "2026-06-10T06:00+08:00"],
])("restarting a daily 06:00 task %s", (_, at, runs, next) => {
  const { scheduler, start, queued } = rig();
  scheduler.tasks.add(task("cron", "0 6 * * *", "Asia/Shanghai"), GUEST);
  scheduler.stop();
  vi.setSystemTime(Date.parse(at));
  const again = start();
  vi.advanceTimersByTime(10 * MINUTE);
  expect(queued()).toHaveLength(runs);
  expect(again.status().nextRunAt).toBe(Date.parse(next));
});

test("a run that cannot be queued leaves the task due, and is queued once when it can be", () => {
  const { scheduler, queued, world } = rig();
  const { nextRunAt } = scheduler.tasks.add(task("interval", String(DAY / 24)), GUEST);
  world.broken = true;
  vi.advanceTimersByTime(60 * MINUTE + 500);
  expect(queued()).toEqual([]);
  expect(scheduler.status()).toMatchObject({ nextRunAt, failed: 1, dispatched: 0 });
  world.broken = false;
  vi.advanceTimersByTime(MINUTE);
  expect(queued()).toHaveLength(1);
  expect(scheduler.status()).toMatchObject({ dispatched: 1, lastDelayMs: 1000, maxDelayMs: 1000 });
  vi.advanceTimersByTime(5 * MINUTE);
  expect(scheduler.status().maxDelayMs).toBe(0);
});

test("a task whose last run is not over skips its turn", () => {
  const { scheduler, world } = rig();
  scheduler.tasks.add(task("interval", "60000"), GUEST);
  world.open = true;
  vi.advanceTimersByTime(5 * MINUTE);
  world.open = false;
  vi.advanceTimersByTime(MINUTE);
  expect(scheduler.status()).toMatchObject({ dispatched: 2, skipped: 4 });
});

test("a paused task does not catch up when resumed, and a new prompt keeps its time", () => {
  const { tasks, queued } = rig();
  const { id } = tasks.add(task("interval", "60000"), GUEST);
  tasks.update(id, { status: "paused" }, GUEST);
  vi.advanceTimersByTime(10 * MINUTE);
  tasks.update(id, { status: "active" }, GUEST);
  vi.advanceTimersByTime(MINUTE - 1);
  expect(queued()).toEqual([]);
  tasks.update(id, { prompt: "New.", context: "isolated" }, GUEST);
  vi.advanceTimersByTime(2);
  expect(queued()).toMatchObject([{ text: expect.stringContaining("New."), isolated: true }]);
});

test("a bad change leaves the task as it was, and a new time revives a finished one", () => {
  const { tasks } = rig();
  const added = tasks.add(task("once", "2026-06-01T00:01Z"), GUEST);
  expect(() => tasks.update(added.id, { type: "cron" }, GUEST)).toThrow("needs a schedule_value");
  expect(() => tasks.update(added.id, { value: "soon", status: "paused" }, GUEST)).toThrow("not a date");
  expect(tasks.list(GUEST)).toEqual([added]);
  vi.advanceTimersByTime(10 * MINUTE);
  expect(() => tasks.update(added.id, { status: "active" }, GUEST)).toThrow("in the past");
  expect(tasks.update(added.id, { value: "2026-06-02T00:00Z" }, GUEST).status).toBe("active");
});

test("tasks are limited for a chat and for the bot, and finished ones neither count nor pile up", () => {
  const { tasks } = rig({ max_tasks_per_chat: 2, max_tasks: 3 });
  const add = (by: Author): string => tasks.add(task("cron", "@daily"), by).id;
  const finished = Array.from({ length: 5 }, () => tasks.update(add(GUEST), { status: "done" }, GUEST).id);
  add(GUEST);
  add(GUEST);
  expect(tasks.list(GUEST)).toHaveLength(4);
  expect(() => add(GUEST)).toThrow("max_tasks_per_chat");
  expect(() => tasks.update(finished[4] ?? "", { status: "active" }, GUEST)).toThrow("max_tasks_per_chat");
  add(STRANGER);
  expect(() => add(STRANGER)).toThrow("(scheduler.max_tasks)");
});

describe("authority", () => {
  function authority(creator: Author) {
    const { scheduler, tasks, queued, world } = rig();
    const { id } = tasks.add(task("interval", "60000"), creator);
    const nextRole = (): Role | undefined => {
      vi.advanceTimersByTime(MINUTE);
      return queued().at(-1)?.role;
    };
    const edit = (by: Author) => tasks.update(id, { prompt: "Other." }, by);
    return { scheduler, tasks, queued, admins: world.admins, nextRole, edit };
  }

  test("falls with its creator's, also for a run that is already queued", () => {
    const { scheduler, queued, admins, nextRole } = authority(ADMIN);
    expect(nextRole()).toBe("admin");
    admins.delete("boss");
    expect(scheduler.authorityOf(queued()[0]?.id ?? "")).toBe("normal");
    expect(nextRole()).toBe("normal");
  });

  test("is raised neither by a promotion nor by an admin's update", () => {
    const { admins, nextRole, edit } = authority(GUEST);
    admins.add("guest");
    edit({ ...GUEST, role: "admin" });
    edit(who("boss", "admin", "elsewhere"));
    expect(nextRole()).toBe("normal");
  });

  test("falls with that of anyone who changed the task", () => {
    const { admins, nextRole, edit } = authority(ADMIN);
    edit(who("deputy", "admin", "elsewhere"));
    expect(nextRole()).toBe("admin");
    admins.delete("deputy");
    expect(nextRole()).toBe("normal");
  });

  test("does not return to words that a guest wrote while the creator was demoted", () => {
    const { admins, nextRole, edit } = authority(ADMIN);
    expect(() => edit(GUEST)).toThrow("more authority");
    admins.delete("boss");
    edit(GUEST);
    admins.add("boss");
    expect(nextRole()).toBe("normal");
  });

  test("keeps a normal chat from another's tasks", () => {
    const { tasks, edit } = authority(GUEST);
    expect(() => edit(STRANGER)).toThrow("Only an admin");
    expect(() => tasks.list(STRANGER, GUEST.chat)).toThrow("Only an admin");
    expect(tasks.list(STRANGER)).toEqual([]);
  });
});
