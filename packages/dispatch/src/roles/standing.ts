import type { Chat, Origin } from "@cambium/protocol";

/** The channel that knows its senders, and has a person to ask. */
export const SUPERVISED_CHANNEL = "matrix";

/** Whose rules a turn follows. An `operator` has the ordinary gate; the other two have only what their role allows. */
export type Standing = "operator" | "admin" | "normal";

export function standingOf({ role, door }: Origin, chat: Chat | undefined): Standing {
  if (role !== "admin") return "normal";
  return (chat?.channel ?? door) === SUPERVISED_CHANNEL ? "operator" : "admin";
}
