import { CambiumError, type Chat, chatKey, type Database, outranks, randomId } from "@cambium/protocol";
import { firstRun, type Schedule } from "./schedule.ts";
import type { SchedulerSettings } from "./settings.ts";
import type { TaskStore } from "./store.ts";
import { type Author, authorityOf, type RoleOf, type Task, withAuthor } from "./task.ts";
import { machineTimeZone } from "./time-zone.ts";

export interface NewTask extends Pick<Task, "prompt" | "context"> {
  schedule: Omit<Schedule, "timezone"> & Partial<Schedule>;
}

export type TaskChange = Partial<Pick<Task, "prompt" | "context" | "status"> & Schedule>;

/** Tasks as people make and change them: who may, and within what limits. */
export interface TaskBook {
  add(wanted: NewTask, by: Author): Promise<Task>;
  /** The author's own chat's by default. */
  list(by: Author, chat?: Chat): Promise<Task[]>;
  update(id: string, change: TaskChange, by: Author): Promise<Task>;
}

interface BookOptions {
  db: Database;
  store: TaskStore;
  settings: SchedulerSettings;
  roleOf: RoleOf;
  changed(): void;
}

export function openTaskBook({ db, store, settings, roleOf, changed }: BookOptions): TaskBook {
  const first = (schedule: Schedule): number => firstRun(schedule, Date.now(), settings.min_interval_ms);

  function checkRoom(chat: Chat): void {
    const { active, paused } = store.counts();
    const full = (whose: string, key: "max_tasks" | "max_tasks_per_chat"): CambiumError =>
      new CambiumError("failed", `${whose} has its ${settings[key]} tasks (scheduler.${key}). Set one to done first.`);
    const open = store.ofChat(chat).filter(({ status }) => status !== "done");
    if (open.length >= settings.max_tasks_per_chat) throw full("The chat", "max_tasks_per_chat");
    if (active + paused >= settings.max_tasks) throw full("The bot", "max_tasks");
  }

  function created({ schedule: wanted, ...rest }: NewTask, by: Author): Task {
    checkRoom(by.chat);
    store.prune(by.chat, settings.max_tasks_per_chat);
    const schedule = { ...wanted, timezone: wanted.timezone || (settings.timezone ?? machineTimeZone()) };
    const fresh = { id: randomId(6), status: "active", lastRunAt: null, runs: 0 } as const;
    return { ...rest, ...fresh, chat: by.chat, schedule, authors: [by], nextRunAt: first(schedule) };
  }

  function updated(id: string, change: TaskChange, by: Author): Task {
    const task = store.get(id);
    // One answer for both, so that a chat cannot learn which ids exist elsewhere.
    if (!task || !reaches(by, task.chat)) {
      const hint = by.role === "admin" ? "" : " Only an admin may update another chat's tasks.";
      throw new CambiumError("not_found", `No task "${id}" was found. tasks_list shows the ids.${hint}`);
    }
    if (outranks(authorityOf(task, roleOf), by.role)) {
      throw new CambiumError("failed", `Task ${id} was set by someone with more authority. Ask them to change it.`);
    }
    if (change.type && change.type !== task.schedule.type && change.value === undefined) {
      throw new CambiumError("failed", "A new schedule_type needs a schedule_value.");
    }
    const { prompt = task.prompt, context = task.context, status: asked, ...when } = change;
    const schedule = { ...task.schedule, ...when };
    const moved = JSON.stringify(schedule) !== JSON.stringify(task.schedule);
    const status = asked ?? (moved && task.status === "done" ? "active" : task.status);
    if (task.status === "done" && status !== "done") checkRoom(task.chat);
    const starts = moved || (status === "active" && task.nextRunAt === null);
    const next = starts ? first(schedule) : task.nextRunAt;
    const authors = withAuthor(task.authors, by);
    return {
      ...task,
      prompt,
      context,
      status,
      schedule,
      authors,
      nextRunAt: status === "active" ? next : null,
    };
  }

  function commit(make: () => Task): Promise<Task> {
    const work = (): Task => {
      const task = make();
      store.save(task);
      return task;
    };
    return db.write(work, { sync: true }).finally(changed);
  }

  return {
    add: (wanted, by) => commit(() => created(wanted, by)),
    update: (id, change, by) => commit(() => updated(id, change, by)),
    async list(by, chat = by.chat) {
      if (!reaches(by, chat)) throw new CambiumError("failed", "Only an admin may list another chat's tasks.");
      return db.read(() => store.ofChat(chat));
    },
  };
}

function reaches(by: Author, chat: Chat): boolean {
  return by.role === "admin" || chatKey(by.chat) === chatKey(chat);
}
