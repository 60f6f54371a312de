import { HEARTBEAT_TABLES, QUEUE_TABLES, TASK_TABLES } from "@cambium/dispatch";

export interface Migration {
  name: string;
  sql: string;
}

/** Each takes the bot's database from one version to the next. New ones go last, and a released one never changes. */
export const MIGRATIONS: readonly Migration[] = [
  { name: "queue", sql: QUEUE_TABLES },
  { name: "tasks", sql: TASK_TABLES },
  { name: "heartbeat", sql: HEARTBEAT_TABLES },
];
