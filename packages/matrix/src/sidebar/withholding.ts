import { DeliveryError, messageOf } from "@cambium/protocol";
import type { RoomPart } from "../part.ts";
import type { Rooms } from "../rooms.ts";
import { currentFlawOf, flawOf } from "./privacy.ts";

const PREFIX = "withheld:";

/** How often the synced state of a room is looked at while posts for it are withheld. */
const LOOK_MS = 1000;

/** `posts` are ids in the outbox. */
type Withheld = { room: string; operator: string; posts: string[] };

/**
 * Keeps an operator's private posts out of a room that is no longer private. They wait as dead letters, so that the
 * room's other posts can pass them, and go once it is private again.
 */
export function withholding(rooms: Rooms): RoomPart {
  const { client, journal, host } = rooms;
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  async function release(key: string): Promise<void> {
    const { room, operator } = client.note(key) as Withheld;
    if (flawOf(rooms, client.room(client.latestRoom(room)), operator)) return;
    if (await currentFlawOf(rooms, room, operator)) return;
    const { posts } = client.note(key) as Withheld;
    await Promise.all(posts.map((id) => journal.outbox.revive(id)));
    client.setNote(key, undefined);
    // Any post sets the room's deliveries going, and these are ahead of it.
    const text = "This room is private again, so what was withheld has been sent.";
    await rooms.post({ room }, { key: `released:${posts[0]}:${Date.now()}`, text });
  }

  async function look(): Promise<void> {
    for (const [key] of client.notes(PREFIX)) {
      await release(key).catch((error: unknown) =>
        host.log.warn({ error: messageOf(error) }, "Withheld posts were not released."),
      );
      if (stopped) return;
    }
    timer = undefined;
    watch();
  }

  function watch(): void {
    if (!stopped && client.notes(PREFIX).length > 0) timer ??= setTimeout(look, LOOK_MS).unref();
  }

  return {
    async beforeDelivery({ room, privateTo: operator }, post) {
      const flaw = operator && (await currentFlawOf(rooms, room, operator));
      if (!flaw) return;
      const key = `${PREFIX}${room} ${operator}`;
      const earlier = (client.note(key) as Withheld | undefined)?.posts ?? [];
      client.setNote(key, { room, operator, posts: [...new Set([...earlier, post])] });
      watch();
      const text = `Posts for \`${operator}\` are withheld until this room is private again: ${flaw}.`;
      if (earlier.length === 0) await rooms.post({ room }, { key: `withheld:${post}`, text, loud: true });
      throw new DeliveryError(`It is withheld until the room is private again: ${flaw}.`, { permanent: true });
    },
    start: async () => watch(),
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
