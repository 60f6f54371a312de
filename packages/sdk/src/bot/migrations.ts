import { HEARTBEAT_TABLES, QUEUE_PURGE, QUEUE_TABLES, ROLE_TABLES, TASK_TABLES } from "@cambium/dispatch";

export interface Migration {
  name: string;
  sql: string;
  /** Removes what its tables hold of a purged session, whose id is the one parameter. */
  purge?: string;
}

/** Each takes the bot's database from one version to the next. New ones go last, and a released one never changes. */
export const MIGRATIONS: readonly Migration[] = [
  { name: "queue", sql: QUEUE_TABLES, purge: QUEUE_PURGE },
  { name: "tasks", sql: TASK_TABLES },
  { name: "heartbeat", sql: HEARTBEAT_TABLES },
  { name: "roles", sql: ROLE_TABLES },
];
