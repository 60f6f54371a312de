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
}

export interface QueuedPost extends Post {
  /** A hash of entry, destination, part and revision: the transaction id under which the post is always sent. */
  id: string;
  /** When sending first began. If it is set, the post may have arrived although that was never recorded. */
  attemptedAt: number | null;
}

/** Outgoing posts, kept until a door confirms them. */
export interface Outbox {
  /** A post that is already known, sent or not, is left as it is. */
  put(posts: readonly Post[]): Promise<void>;
  /** Unconfirmed posts, in order. */
  pending(destination?: string): Promise<QueuedPost[]>;
  attempt(id: string): Promise<void>;
  /** `receipt` is the destination's own id for the post. */
  confirm(id: string, receipt: string): Promise<void>;
}
