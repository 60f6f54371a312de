import { type Chat, chatKey, chatOfKey, type Database, type SqlValue } from "@cambium/protocol";
import type { Task } from "./task.ts";

export const TASK_TABLES = `
  CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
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
  CREATE INDEX tasks_of_chat ON tasks (chat);
  CREATE INDEX tasks_due ON tasks (next_run_at) WHERE next_run_at IS NOT NULL;
  CREATE INDEX tasks_by_status ON tasks (status);
`;

/** A task that has yet to run is a promise and not history, so it outlives a purge of its chat's conversation. */
export const TASK_PURGE =
  "DELETE FROM tasks WHERE status = 'done' AND chat IN (SELECT key FROM chats WHERE session = ?)";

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

type Row = Omit<Task, "chat" | "schedule" | "authors"> & Record<"chat" | "schedule" | "authors", string>;

const SELECT = `SELECT id, chat, prompt, schedule, context, status, authors, runs,
  next_run_at AS nextRunAt, last_run_at AS lastRunAt FROM tasks`;
const SAVE = `INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
  prompt = excluded.prompt, schedule = excluded.schedule, context = excluded.context, status = excluded.status,
  authors = excluded.authors, next_run_at = excluded.next_run_at, last_run_at = excluded.last_run_at, runs = excluded.runs`;
const PRUNE = `DELETE FROM tasks WHERE id IN (
  SELECT id FROM tasks WHERE chat = ? AND status = 'done' ORDER BY rowid DESC LIMIT -1 OFFSET ?)`;

export function openTaskStore(db: Database): TaskStore {
  const select = (condition: string, ...values: SqlValue[]): Task[] =>
    db.all<Row>(`${SELECT} WHERE ${condition}`, ...values).map(taskOf);
  const count = (status: Task["status"]): number =>
    db.get<{ tasks: number }>("SELECT count(*) AS tasks FROM tasks WHERE status = ?", status)?.tasks ?? 0;
  return {
    get: (id) => select("id = ?", id)[0],
    ofChat: (chat) => select("chat = ? ORDER BY rowid", chatKey(chat)),
    due: (now, limit) => select("next_run_at <= ? ORDER BY next_run_at LIMIT ?", now, limit),
    nextRunAt: () => select("next_run_at IS NOT NULL ORDER BY next_run_at LIMIT 1")[0]?.nextRunAt ?? null,
    counts: () => ({ active: count("active"), paused: count("paused"), done: count("done") }),
    save({ id, chat, prompt, schedule, context, status, authors, nextRunAt, lastRunAt, runs }) {
      const [when, who] = [JSON.stringify(schedule), JSON.stringify(authors)];
      db.run(SAVE, id, chatKey(chat), prompt, when, context, status, who, nextRunAt, lastRunAt, runs);
    },
    prune: (chat, keep) => void db.run(PRUNE, chatKey(chat), keep),
  };
}

function taskOf({ chat, schedule, authors, ...rest }: Row): Task {
  return { ...rest, chat: chatOfKey(chat), schedule: JSON.parse(schedule), authors: JSON.parse(authors) };
}
