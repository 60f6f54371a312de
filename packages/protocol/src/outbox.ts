import type { EntryId } from "./entry.ts";
import type { Json } from "./json.ts";

/** One part of something that a door has to deliver. */
export interface Post {
  entry: EntryId;
  destination: string;
  part: number;
  /** Raised to edit a post that was already sent. */
  revision: number;
  content: Json;
  /** The session that it stems from, with which it is purged. */
  session?: string | null;
}

export interface QueuedPost extends Post {
  /** A hash of entry, destination, part and revision: the transaction id under which the post is always sent. */
  id: string;
  /** When sending first began. If it is set, the post may have arrived although that was never recorded. */
  attemptedAt: number | null;
  /** Failures so far, and the time before which it is not tried again. */
  failures: number;
  retryAt: number;
}

export interface DeadPost extends QueuedPost {
  reason: string;
  diedAt: number;
}

/** Outgoing posts, kept until a door confirms them. */
export interface Outbox {
  /** A post that is already known, sent or not, is left as it is. With a reason, new ones are dead from the start. */
  put(posts: readonly Post[], deadBecause?: string): Promise<void>;
  /** Unconfirmed posts, in order. */
  pending(destination?: string, limit?: number): Promise<QueuedPost[]>;
  /** Those for which posts are pending. */
  destinations(): Promise<string[]>;
  attempt(id: string): Promise<void>;
  /** `receipt` is the destination's own id for the post. */
  confirm(id: string, receipt: string): Promise<void>;
  /** That of the first part as it was first sent. */
  receipt(entry: EntryId, destination: string): Promise<string | undefined>;
  postpone(id: string, next: Pick<QueuedPost, "failures" | "retryAt">): Promise<void>;
  /** Gives a post up, so that those behind it can go. */
  bury(id: string, reason: string): Promise<void>;
  /** Oldest first. */
  dead(limit: number): Promise<DeadPost[]>;
  /** Makes a dead post pending again. `false` means that there is no such post. */
  revive(id: string): Promise<boolean>;
  depth(): Promise<{ pending: number; dead: number }>;
}
