import {
  HEARTBEAT_HEARD,
  HEARTBEAT_TABLES,
  QUEUE_PURGE,
  QUEUE_TABLES,
  ROLE_TABLES,
  TASK_PURGE,
  TASK_TABLES,
} from "@cambium/dispatch";
import { REPLY_METADATA, REPLY_PURGE, REPLY_TABLES } from "@cambium/http";
import { JOURNAL_MIGRATIONS } from "@cambium/journal/backup";

export interface Migration {
  name: string;
  sql: string;
  /** Removes what its tables hold of a purged session, whose id is the one parameter. */
  purge?: string;
}

/** Each takes the bot's database from one version to the next. New ones go last, and a released one never changes. */
export const MIGRATIONS: readonly Migration[] = [
  { name: "queue", sql: QUEUE_TABLES, purge: QUEUE_PURGE },
  { name: "tasks", sql: TASK_TABLES, purge: TASK_PURGE },
  { name: "heartbeat", sql: HEARTBEAT_TABLES },
  { name: "roles", sql: ROLE_TABLES },
  { name: "webhook", sql: REPLY_TABLES, purge: REPLY_PURGE },
  { name: "idle chats", sql: HEARTBEAT_HEARD },
  { name: "reply metadata", sql: REPLY_METADATA },
];

/** The newest schema version of each database that this program can read. */
export const SCHEMAS: ReadonlyMap<string, number> = new Map([
  ["cambium.db", JOURNAL_MIGRATIONS.length],
  ["bot.db", MIGRATIONS.length],
]);
