import { type Chat, chatKey, type Log, messageOf, type Role } from "@cambium/protocol";
import type { Database } from "better-sqlite3";
import { openTaskBook, type TaskBook } from "./book.ts";
import { trackDelays } from "./delays.ts";
import { followingRun } from "./schedule.ts";
import type { SchedulerSettings } from "./settings.ts";
import { openTaskStore } from "./store.ts";
import { authorityOf, type RoleOf, type Task } from "./task.ts";
import { wallTime } from "./time-zone.ts";

/** One run of a task, as a message for its chat. */
export interface TaskRun {
  chat: Chat;
  id: string;
  sender: string;
  role: Role;
  text: string;
  isolated: boolean;
}

export interface SchedulerOptions {
  db: Database;
  settings: SchedulerSettings;
  log: Log;
  roleOf: RoleOf;
  /** Writes to `db`, inside the transaction that advances the task. */
  enqueue(run: TaskRun): void;
  /** Whether a message still waits or runs. */
  isOpen(chat: Chat, id: string): boolean;
}

/** Counts are since the start. `skipped` runs found the one before unfinished. */
export type SchedulerStatus = Record<Task["status"] | "dispatched" | "skipped" | "failed", number> & {
  lastDelayMs: number;
  /** Of the last five minutes. */
  maxDelayMs: number;
  nextRunAt: number | null;
};

export interface Scheduler {
  tasks: TaskBook;
  /** The most that a queued run may do at this moment. */
  authorityOf(runId: string): Role;
  status(): SchedulerStatus;
  start(): void;
  stop(): void;
}

/** A backlog is taken in pieces of this size, so that chats are served in between. */
const BATCH = 50;
const RETRY_MS = 1000;

export function createScheduler({ db, settings, log, roleOf, enqueue, isOpen }: SchedulerOptions): Scheduler {
  const store = openTaskStore(db);
  const delays = trackDelays();
  const counts = { dispatched: 0, skipped: 0, failed: 0 };
  let running = false;
  let timer: NodeJS.Timeout | undefined;

  const advance = db.transaction((task: Task, due: number, now: number): "dispatched" | "skipped" => {
    const nextRunAt = followingRun(task.schedule, due, now) ?? null;
    const moved: Task = { ...task, nextRunAt, status: nextRunAt === null ? "done" : "active" };
    // A task that is slower than its schedule must not fill the queue. Its last run has no later one to stand for it.
    if (nextRunAt !== null && isOpen(task.chat, runId(task))) {
      store.save(moved);
      return "skipped";
    }
    const ran = { ...moved, lastRunAt: now, runs: task.runs + 1 };
    store.save(ran);
    enqueue({
      chat: task.chat,
      id: runId(ran),
      sender: task.authors[0].sender,
      role: authorityOf(task, roleOf),
      text: `[Scheduled task ${task.id}, due ${wallTime(due, task.schedule.timezone)}]\n\n${task.prompt}`,
      isolated: task.context === "isolated",
    });
    return "dispatched";
  });

  /** Says whether it worked. A task that fails stays due, and holds up no other. */
  function dispatch(task: Task): boolean {
    const now = Date.now();
    const due = task.nextRunAt ?? now;
    const facts = { task: task.id, chat: chatKey(task.chat), delayMs: now - due };
    try {
      const outcome = advance.immediate(task, due, now);
      counts[outcome]++;
      delays.record(facts.delayMs);
      log.info(facts, outcome === "dispatched" ? "Queued a task" : "Skipped a task whose last run is not over");
      return true;
    } catch (error) {
      counts.failed++;
      log.error({ ...facts, error: messageOf(error) }, "Could not queue a task");
      return false;
    }
  }

  function tick(): void {
    try {
      const worked = store.due(Date.now(), BATCH).map(dispatch);
      wait(worked.length > 0 && !worked.includes(true) ? RETRY_MS : (store.nextRunAt() ?? Infinity) - Date.now());
    } catch (error) {
      log.error({ error: messageOf(error) }, "Could not read the tasks");
      wait(RETRY_MS);
    }
  }

  /** Short waits notice a clock that was set or a machine that slept, and cannot overflow the timer. */
  function wait(ms: number): void {
    clearTimeout(timer);
    if (running) timer = setTimeout(tick, Math.max(0, Math.min(ms, settings.tick_ms)));
  }

  return {
    tasks: openTaskBook({ store, settings, roleOf, changed: () => wait(0) }),
    authorityOf(id) {
      const task = store.get(id.split(":")[1] ?? "");
      return task ? authorityOf(task, roleOf) : "agent";
    },
    status: () => ({ ...store.counts(), ...counts, ...delays.figures(), nextRunAt: store.nextRunAt() }),
    start() {
      running = true;
      wait(0);
    },
    stop() {
      running = false;
      clearTimeout(timer);
    },
  };
}

function runId({ id, runs }: Task): string {
  return `task:${id}:${runs}`;
}
