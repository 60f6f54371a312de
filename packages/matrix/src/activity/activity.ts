import { type Entry, messageOf } from "@cambium/protocol";
import type { RoomPart } from "../part.ts";
import { keyOf, type Place } from "../place.ts";
import { STATUS } from "../posts/content.ts";
import type { Rooms } from "../rooms.ts";
import { createTrail } from "./trail.ts";

/** One notice about a turn or a job, edited in place. Nothing is posted for work that makes no call. */
export interface Activity {
  /** Takes an entry that is already masked. */
  see(entry: Entry): Promise<void>;
  /** The last edit, which does not wait for the interval. `cursor` is that of the entry that ended the work. */
  finish(heading: string, cursor: number): Promise<void>;
  drop(): void;
}

export interface Subject {
  /** The same after a restart. */
  key: string;
  session: string;
  heading: string;
  /** In place of `activity_detail`. */
  detail?: boolean;
  /** Asked at each edit. In a new place the notice starts anew. */
  place(): Place;
}

export function startActivity(rooms: Rooms, about: Subject): Activity {
  const { activity_detail, activity_interval } = rooms.settings;
  const trail = createTrail();
  // Cursors only grow, so as revisions they need no counter that outlasts a restart.
  let [latest, shown] = [0, 0];
  const places = new Set<string>();
  let turn: string | undefined;
  let timer: NodeJS.Timeout | undefined;

  function show(heading: string, cursor: number): Promise<void> {
    const place = about.place();
    const revision = places.has(keyOf(place)) ? cursor : 0;
    places.add(keyOf(place));
    shown = cursor;
    const post = {
      key: `activity:${about.key}`,
      revision,
      editable: true,
      fields: STATUS,
      session: about.session,
      turn,
    };
    return rooms.post(place, { ...post, ...trail.render(heading, about.detail ?? activity_detail) });
  }

  async function tick(): Promise<void> {
    timer = undefined;
    if (latest === shown) return;
    const failed = (error: unknown): void =>
      rooms.host.log.warn({ error: messageOf(error) }, "Activity was not posted.");
    timer = setTimeout(() => tick().catch(failed), activity_interval * 1000).unref();
    await show(about.heading, latest);
  }

  return {
    async see(entry) {
      if (entry.type === "turn_start") turn = entry.id;
      if (!trail.add(entry)) return;
      latest = entry.cursor;
      if (!timer) await tick();
    },
    async finish(heading, cursor) {
      clearTimeout(timer);
      if (latest > 0) await show(heading, Math.max(cursor, shown + 1));
    },
    drop: () => clearTimeout(timer),
  };
}

export const ENDINGS = { done: "Done", incomplete: "Stopped at a limit", cancelled: "Stopped", failed: "Failed" };

/** The activity of each conversation's turns. */
export function turnActivity(rooms: Rooms): RoomPart {
  const running = new Map<string, Activity>();

  function drop(session: string): void {
    running.get(session)?.drop();
    running.delete(session);
  }

  return {
    async observe(place, item, { info, state }) {
      if (item.type === "notice" && item.level === "warning" && state.turn?.origin.role === "admin")
        await rooms.post(place, { key: `warning:${state.turn.id}:${item.text.slice(0, 60)}`, text: item.text });
      if (!("cursor" in item)) return;
      if (item.type === "turn_start") {
        drop(info.id);
        // A heartbeat may turn out to have nothing to say.
        if (item.origin.quiet) return;
        running.set(
          info.id,
          startActivity(rooms, { key: item.id, session: info.id, heading: "Working", place: () => place }),
        );
      }
      if (item.type === "turn_end") {
        await running.get(info.id)?.finish(ENDINGS[item.status], item.cursor);
        drop(info.id);
      } else await running.get(info.id)?.see(item);
    },
    closed: ({ info }) => drop(info.id),
  };
}
