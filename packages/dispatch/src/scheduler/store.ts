import type { Chat } from "@cambium/protocol";
import type { Database } from "better-sqlite3";
import type { Task } from "./task.ts";

export const TASK_TABLES = `
  CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    prompt TEXT NOT NULL,
    schedule TEXT NOT NULL,
    context TEXT NOT NULL,
    status TEXT NOT NULL,
    authors TEXT NOT NULL,
    next_run_at INTEGER,
    last_run_at INTEGER,
    runs INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX tasks_of_chat ON tasks (channel, chat);
  CREATE INDEX tasks_due ON tasks (next_run_at) WHERE next_run_at IS NOT NULL;
  CREATE INDEX tasks_by_status ON tasks (status);
`;

export interface TaskStore {
  get(id: string): Task | undefined;
  /** Oldest first. */
  ofChat(chat: Chat): Task[];
  /** Longest overdue first. */
  due(now: number, limit: number): Task[];
  nextRunAt(): number | null;
  counts(): Record<Task["status"], number>;
  save(task: Task): void;
  /** Forgets all but the newest of a chat's finished tasks. */
  prune(chat: Chat, keep: number): void;
}

type Row = Omit<Task, "chat" | "schedule" | "authors"> & Record<"channel" | "chat" | "schedule" | "authors", string>;

const SELECT = `SELECT id, channel, chat, prompt, schedule, context, status, authors, runs,
  next_run_at AS nextRunAt, last_run_at AS lastRunAt FROM tasks`;

export function openTaskStore(db: Database): TaskStore {
  const get = db.prepare<[string], Row>(`${SELECT} WHERE id = ?`);
  const ofChat = db.prepare<Chat, Row>(`${SELECT} WHERE channel = @channel AND chat = @id ORDER BY rowid`);
  const due = db.prepare<[number, number], Row>(`${SELECT} WHERE next_run_at <= ? ORDER BY next_run_at LIMIT ?`);
  const next = db
    .prepare<[], number | null>("SELECT min(next_run_at) FROM tasks WHERE next_run_at IS NOT NULL")
    .pluck();
  const counts = db.prepare<[], [string, number]>("SELECT status, count(*) FROM tasks GROUP BY status").raw();
  const save = db.prepare<Row>(`
    INSERT INTO tasks
    VALUES (@id, @channel, @chat, @prompt, @schedule, @context, @status, @authors, @nextRunAt, @lastRunAt, @runs)
    ON CONFLICT (id) DO UPDATE SET prompt = @prompt, schedule = @schedule, context = @context, status = @status,
      authors = @authors, next_run_at = @nextRunAt, last_run_at = @lastRunAt, runs = @runs`);
  const prune = db.prepare<Chat & { keep: number }>(`
    DELETE FROM tasks WHERE id IN (
      SELECT id FROM tasks WHERE channel = @channel AND chat = @id AND status = 'done'
      ORDER BY rowid DESC LIMIT -1 OFFSET @keep)`);
  return {
    get: (id) => get.all(id).map(taskOf)[0],
    ofChat: (chat) => ofChat.all(chat).map(taskOf),
    due: (now, limit) => due.all(now, limit).map(taskOf),
    nextRunAt: () => next.get() ?? null,
    counts: () => ({ active: 0, paused: 0, done: 0, ...Object.fromEntries(counts.all()) }),
    save: (task) => void save.run(rowOf(task)),
    prune: (chat, keep) => void prune.run({ ...chat, keep }),
  };
}

function taskOf({ channel, chat, schedule, authors, ...rest }: Row): Task {
  return { ...rest, chat: { channel, id: chat }, schedule: JSON.parse(schedule), authors: JSON.parse(authors) };
}

function rowOf({ chat, schedule, authors, ...rest }: Task): Row {
  const json = { schedule: JSON.stringify(schedule), authors: JSON.stringify(authors) };
  return { ...rest, ...json, channel: chat.channel, chat: chat.id };
}
