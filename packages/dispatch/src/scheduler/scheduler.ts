import { CambiumError, type Chat, chatKey, type Database, type Log, messageOf, type Role } from "@cambium/protocol";
import type { Queue } from "../queue/dispatcher.ts";
import { openTaskBook, type TaskBook } from "./book.ts";
import { trackDelays } from "./delays.ts";
import { followingRun } from "./schedule.ts";
import type { SchedulerSettings } from "./settings.ts";
import { openTaskStore } from "./store.ts";
import { authorityOf, type RoleOf, type Task } from "./task.ts";
import { wallTime } from "./time-zone.ts";

export const SCHEDULER_DOOR = "scheduler";

export interface SchedulerOptions {
  db: Database;
  settings: SchedulerSettings;
  log: Log;
  roleOf: RoleOf;
  /** Whether anyone might read an answer there. */
  reaches(chat: Chat): boolean;
  queue: Pick<Queue, "enqueue" | "busy">;
}

/** Counts are since the start. `skipped` runs found the one before unfinished, or their chat deserted. */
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

export function createScheduler({ db, settings, log, roleOf, reaches, queue }: SchedulerOptions): Scheduler {
  const store = openTaskStore(db);
  const delays = trackDelays();
  const counts = { dispatched: 0, skipped: 0, failed: 0 };
  let running = false;
  let timer: NodeJS.Timeout | undefined;

  function advance(task: Task, due: number, now: number): "dispatched" | "skipped" {
    const nextRunAt = followingRun(task.schedule, due, now) ?? null;
    const moved: Task = { ...task, nextRunAt, status: nextRunAt === null ? "done" : "active" };
    // A task that is slower than its schedule must not fill the queue. Its last run has no later one to stand for it.
    if (nextRunAt !== null && (queue.busy(task.chat, runId(task)) || !reaches(task.chat))) {
      store.save(moved);
      return "skipped";
    }
    const ran = { ...moved, lastRunAt: now, runs: task.runs + 1 };
    store.save(ran);
    const text = `[Scheduled task ${task.id}, due ${wallTime(due, task.schedule.timezone)}]\n\n${task.prompt}`;
    const acceptance = queue.enqueue(task.chat.channel, {
      type: "message",
      content: [{ type: "text", text }],
      chat: task.chat.id,
      id: runId(ran),
      door: SCHEDULER_DOOR,
      sender: task.authors[0].sender,
      role: authorityOf(task, roleOf),
      isolated: task.context === "isolated",
    });
    if (acceptance.status === "refused") throw new CambiumError("failed", acceptance.reason);
    return "dispatched";
  }

  /** Says whether it worked. If not, nothing was queued and the task is still due. */
  async function dispatch({ id, chat, nextRunAt: due }: Task): Promise<boolean> {
    const now = Date.now();
    const facts = { task: id, chat: chatKey(chat), delayMs: now - (due ?? now) };
    try {
      const outcome = await db.write(() => {
        const task = store.get(id);
        return due !== null && task?.nextRunAt === due ? advance(task, due, now) : undefined;
      });
      if (!outcome) return true;
      counts[outcome]++;
      delays.record(facts.delayMs);
      const skipped = "A task was skipped: its last run is not over, or nobody is in its chat.";
      log.info(facts, outcome === "dispatched" ? "A task was queued." : skipped);
      return true;
    } catch (error) {
      counts.failed++;
      log.error({ ...facts, error: messageOf(error) }, "A task could not be queued, and will be tried again.");
      return false;
    }
  }

  async function tick(): Promise<void> {
    try {
      const worked = await Promise.all(store.due(Date.now(), BATCH).map(dispatch));
      if (running) wait(worked.includes(false) ? RETRY_MS : (store.nextRunAt() ?? Infinity) - Date.now());
    } catch (error) {
      log.error({ error: messageOf(error) }, "The tasks could not be read.");
      wait(RETRY_MS);
    }
  }

  /** Short waits notice a clock that was set or a machine that slept, and cannot overflow the timer. */
  function wait(ms: number): void {
    clearTimeout(timer);
    if (running) timer = setTimeout(tick, Math.max(0, Math.min(ms, settings.tick_ms)));
  }

  return {
    tasks: openTaskBook({ db, store, settings, roleOf, changed: () => wait(0) }),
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
