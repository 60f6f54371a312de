import type { Followed, RequestMoment, SessionContext } from "@cambium/protocol";
import type { Arrival } from "./arrival.ts";
import type { Place } from "./place.ts";

/** One thing that the bot does in rooms. The channel lists its parts in the order in which they may claim an event. */
export interface RoomPart {
  /** The commands that it claims, for `help`. */
  commands?: readonly { name: string; usage?: string; description: string }[];
  /** Before the first event. */
  start?(): Promise<void>;
  /** Resolves to `true` to keep the event from later parts. After a crash or a rejection it sees the event again. */
  claim?(arrival: Arrival): Promise<boolean>;
  /** The life of a conversation's session in this process. `observe` gets items masked, except for questions. */
  opened?(place: Place, session: SessionContext): Promise<void>;
  observe?(place: Place, item: Followed, session: SessionContext): Promise<void>;
  beforeRequest?(session: SessionContext, moment: RequestMoment): Promise<void>;
  closed?(session: SessionContext): void;
  /** Before each try at delivering a post, which is named by its id in the outbox. Rejecting keeps it back. */
  beforeDelivery?(place: Place, post: string): Promise<void>;
  /** Whether it has delegated work in flight for a room, which then refuses a terminal. */
  working?(room: string): boolean;
  stop?(): void;
}
