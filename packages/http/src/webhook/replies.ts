import type { Outbound } from "@cambium/protocol";
import type { Page } from "./requests.ts";

export interface Reply {
  id: string;
  /** Grows with every reply, across all chats. */
  cursor: number;
  chatId: string;
  content: string;
  replyTo: string | null;
  kind: Outbound["kind"];
}

export interface Replies {
  /** On disk once this resolves. Adding an id again does nothing. */
  add(reply: Omit<Reply, "cursor">): Promise<void>;
  /** Oldest first. Reading removes nothing. */
  read(page: Page): Promise<Reply[]>;
}
