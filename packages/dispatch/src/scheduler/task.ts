import { type Chat, outranks, type Role } from "@cambium/protocol";
import type { Schedule } from "./schedule.ts";

/** Someone who made or changed a task, with the role that they had then. */
export interface Author {
  /** Where they spoke from, which is what their role depends on. */
  chat: Chat;
  sender: string;
  role: Role;
}

export interface Task {
  id: string;
  chat: Chat;
  prompt: string;
  schedule: Schedule;
  /** `group` runs in the chat's conversation, `isolated` in a fresh one. Both answer in the chat. */
  context: "group" | "isolated";
  status: "active" | "paused" | "done";
  /** Its creator first. */
  authors: [Author, ...Author[]];
  /** Only an active task has one. */
  nextRunAt: number | null;
  lastRunAt: number | null;
  /** Runs so far, which also numbers their messages. */
  runs: number;
}

/** The role that someone has in a chat at this moment. */
export type RoleOf = (chat: Chat, sender: string) => Role;

/** The least that any of its authors had when they wrote it, or has now. A promotion therefore never raises it. */
export function authorityOf({ authors }: Pick<Task, "authors">, roleOf: RoleOf): Role {
  return authors.flatMap(({ chat, sender, role }) => [role, roleOf(chat, sender)]).reduce(lesser);
}

export function withAuthor(authors: Task["authors"], author: Author): Task["authors"] {
  const same = ({ chat, sender }: Author): boolean =>
    sender === author.sender && chat.channel === author.chat.channel && chat.id === author.chat.id;
  const lowered = (known: Author): Author =>
    same(known) ? { ...known, role: lesser(known.role, author.role) } : known;
  const [creator, ...others] = authors;
  return [lowered(creator), ...others.map(lowered), ...(authors.some(same) ? [] : [author])];
}

function lesser(a: Role, b: Role): Role {
  return outranks(a, b) ? b : a;
}
