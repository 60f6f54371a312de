import { chatOf, type Place } from "./place.ts";
import type { Rooms } from "./rooms.ts";

/** The fact that keeps a conversation to the local model. */
const PERSONAL_DATA = "personal_data";

export function holdsPersonalText({ host }: Rooms, place: Place): Promise<boolean> {
  return host.withSession(chatOf(place), async ({ state }) => PERSONAL_DATA in state.facts);
}

/**
 * Gives a conversation's model text from elsewhere, once for each key, before its next request. It starts no turn.
 * `personal` text comes from where personal files have been read, and this conversation then counts as having read them.
 */
export function tellConversation(
  { host, journal }: Rooms,
  place: Place,
  { key, text, personal }: { key: string; text: string; personal: boolean },
): Promise<void> {
  return host.withSession(chatOf(place), async (session) => {
    if (personal && !(PERSONAL_DATA in session.state.facts))
      await session.append([{ type: "fact", kind: PERSONAL_DATA, data: { path: "another room" } }], { sync: true });
    const origin = { door: "runtime", sender: "cambium", role: "agent" } as const;
    await journal.submit(session.info.id, { type: "note", key, origin, text });
  });
}
