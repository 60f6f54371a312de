import type { Place } from "../place.ts";
import type { Rooms } from "../rooms.ts";

const PREFIX = "remote:";

/** What ties a room to a terminal's session. It is kept with the account, so it outlasts a restart. */
export type Binding = {
  room: string;
  session: string;
  /** The room was opened for the session, and is never a conversation of the bot's own. */
  own: boolean;
  /** While a terminal is attached: that attachment, and the session whose inbox leads to the terminal. */
  live?: { attachment: string; link: string };
  /** When it was last attached or left. */
  at: number;
};

type Notes = Pick<Rooms, "client">;

export function bindings({ client }: Notes): Binding[] {
  return client.notes(PREFIX).map(([, binding]) => binding as Binding);
}

/** All of a session's own room is bound. Of any other, only the main timeline. */
export function bindingOf({ client }: Notes, { room, thread }: Place): Binding | undefined {
  const binding = client.note(PREFIX + room) as Binding | undefined;
  return thread && !binding?.own ? undefined : binding;
}

export function bind({ client }: Notes, room: string, binding: Binding | undefined): void {
  client.setNote(PREFIX + room, binding);
}

/** Whether a place belongs to a terminal, now or for good, so that the bot must start no work of its own there. */
export function isAttached(rooms: Notes, place: Place): boolean {
  return bindingOf(rooms, place) !== undefined;
}
