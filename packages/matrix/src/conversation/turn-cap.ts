import type { Origin } from "@cambium/protocol";
import type { Place } from "../place.ts";
import type { Rooms } from "../rooms.ts";

const HOUR_MS = 3_600_000;

/** Bots may have this many turns in a row before a person has to speak. */
const BOT_TURNS = 3;

type Turn = { id: string; at: number; bot: boolean };

/**
 * Counts the answers that others get in a room, which ends any loop with a bot, known as one or not. An operator's
 * turn starts the count again. The answer is `"first"` for the one refusal that is worth a notice.
 */
export function admitTurn(
  rooms: Rooms,
  { event, place, origin }: { event: { id: string }; place: Place; origin: Origin },
): "admitted" | "first" | "refused" {
  const { client, settings } = rooms;
  const key = `turns:${place.room}`;
  const saved = client.note(key) as { turns: Turn[]; told?: string } | undefined;
  if (origin.role === "admin") {
    if (saved) client.setNote(key, undefined);
    return "admitted";
  }
  const now = Date.now();
  const turns = saved?.turns.filter(({ at }) => now - at < HOUR_MS) ?? [];
  if (turns.some(({ id }) => id === event.id)) return "admitted";
  const bot = origin.role === "agent";
  const looping = bot && turns.length >= BOT_TURNS && turns.slice(-BOT_TURNS).every((turn) => turn.bot);
  if (!looping && turns.length < settings.max_guest_turns) {
    client.setNote(key, { turns: [...turns, { id: event.id, at: now, bot }] });
    return "admitted";
  }
  if (saved?.told) return saved.told === event.id ? "first" : "refused";
  client.setNote(key, { turns, told: event.id });
  return "first";
}
