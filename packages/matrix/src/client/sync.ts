import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Log, messageOf } from "@cambium/protocol";
import type { Arrivals } from "./arrivals.ts";
import type { Database } from "./database.ts";
import type { Device } from "./device.ts";
import { failedAs, MatrixFailure } from "./failure.ts";
import { eventsBack, fetchState } from "./history.ts";
import type { RoomStates } from "./room-state.ts";
import { ENCRYPTED, type JoinedRoom, SyncResponse, type WireEvent } from "./wire.ts";

export interface Sync {
  /** Fetches what has happened since the last sync, without waiting for more. */
  catchUp(): Promise<void>;
  start(): void;
  stop(): Promise<void>;
  problem(): string | undefined;
  /** Resolves once what is known of rooms and devices is current, and rejects if that takes long. */
  current(signal?: AbortSignal): Promise<void>;
}

export interface SyncOptions {
  db: Database;
  log: Log;
  userId: string;
  rooms: RoomStates;
  arrivals: Arrivals;
  device(): Promise<Device>;
}

type News = { events: WireEvent[]; settled: WireEvent[] };

const LONG_POLL_MS = 30_000;
const NONE = { not_types: ["*"] };
const filter = (limit: number): string =>
  JSON.stringify({
    presence: NONE,
    account_data: NONE,
    room: { ephemeral: NONE, account_data: NONE, timeline: { limit } },
  });

export function createSync({ db, log, userId, rooms, arrivals, device }: SyncOptions): Sync {
  const stopping = new AbortController();
  const { signal } = stopping;
  const recoveries = new EventEmitter().setMaxListeners(0);
  let problem: string | undefined = "The first Matrix sync has not finished.";
  let loop: Promise<void> | undefined;

  /** A room's new events in order, reaching back over a gap, but never to before the account joined. */
  async function newEvents(own: Device, roomId: string, { timeline }: JoinedRoom, since: string): Promise<WireEvent[]> {
    const gap: WireEvent[] = [];
    if (timeline.limited && timeline.prev_batch && !timeline.events.some(isOwnJoin)) {
      try {
        for await (const event of eventsBack(own, roomId, {
          query: { from: timeline.prev_batch, to: since },
          signal,
        })) {
          gap.push(event);
          if (isOwnJoin(event)) break;
        }
      } catch (error) {
        // Removed from the room meanwhile, which must not stop every other room.
        if (!failedAs(error, "forbidden", "not_found")) throw error;
      }
    }
    const events = [
      ...new Map([...gap.reverse(), ...timeline.events].map((event) => [event.event_id, event])).values(),
    ];
    return events.slice(events.findLastIndex(isOwnJoin) + 1);
  }

  function isOwnJoin({ type, state_key, content, unsigned }: WireEvent): boolean {
    const joins = content.membership === "join" && unsigned?.prev_content?.membership !== "join";
    return type === "m.room.member" && state_key === userId && joins;
  }

  function saidBeforeJoining(events: readonly WireEvent[]): WireEvent | undefined {
    const before = events.slice(0, Math.max(0, events.findLastIndex(isOwnJoin)));
    const invited = before.findLastIndex(({ type, state_key }) => type === "m.room.member" && state_key === userId);
    const since = invited < 0 ? [] : before.slice(invited);
    return since.findLast(({ type }) => type === "m.room.message" || type === ENCRYPTED);
  }

  /**
   * After two events have raced, a sync reports the state of one branch only, which can bring back someone who has
   * left. Only then, or after a gap, does it give state outside the timeline of a known room, so that is looked up.
   */
  async function settledState(own: Device, roomId: string, { state }: JoinedRoom): Promise<WireEvent[]> {
    return state.events.length > 0 && rooms.get(roomId)?.joined ? fetchState(own, roomId, signal) : [];
  }

  function record({ rooms: { join, invite, leave } }: SyncResponse, news: Map<string, News>): void {
    for (const roomId of [...Object.keys(leave), ...Object.keys(invite)]) {
      if (!rooms.get(roomId)?.joined || roomId in join) continue;
      rooms.leave(roomId);
      arrivals.add(roomId, { kind: "left" });
    }
    for (const [roomId, { state, timeline }] of Object.entries(join)) {
      const { events = [], settled = [] } = news.get(roomId) ?? {};
      rooms.update(roomId, [...state.events, ...timeline.events, ...settled]);
      const early = news.has(roomId) ? saidBeforeJoining(timeline.events) : undefined;
      if (early) arrivals.add(roomId, { kind: "early", event: early });
      for (const event of events) {
        arrivals.add(roomId, { kind: "event", event });
        if (event.type === "m.room.tombstone" && event.state_key === "") {
          arrivals.add(roomId, { kind: "tombstone", sender: event.sender });
        }
      }
    }
    for (const [roomId, { invite_state }] of Object.entries(invite)) {
      // The inviter's server writes all but the last of these events, and could forge an earlier one.
      const invitation = invite_state.events.findLast(
        ({ type, state_key }) => type === "m.room.member" && state_key === userId,
      );
      if (invitation) arrivals.add(roomId, { kind: "invite", inviter: invitation.sender });
    }
  }

  async function syncOnce(timeout: number): Promise<void> {
    const own = await device();
    await own.publish();
    const since = db.get<string>("sync-token");
    const query = { since, timeout, filter: filter(since ? 50 : 1) };
    const response = SyncResponse.parse(await own.request("GET", "/sync", { query, signal }));
    // Keys come first, and even in the very first sync: the homeserver deletes them once the token moves on.
    await own.encryption?.receive(response);
    const news = new Map<string, News>();
    if (since) {
      for (const [roomId, room] of Object.entries(response.rooms.join)) {
        const events = await newEvents(own, roomId, room, since);
        news.set(roomId, { events, settled: await settledState(own, roomId, room) });
      }
    }
    db.transaction(() => {
      record(response, news);
      db.set("sync-token", response.next_batch);
    });
    problem = undefined;
    recoveries.emit("recovered");
  }

  function fail(error: unknown): void {
    const reason = `The Matrix sync is failing. ${messageOf(error)}`;
    if (reason !== problem) log.warn({ error: messageOf(error) }, "The Matrix sync is failing.");
    problem = reason;
  }

  async function run(): Promise<void> {
    for (let failures = 0; !signal.aborted; ) {
      try {
        await syncOnce(problem ? 0 : LONG_POLL_MS);
        if (failures > 0) log.info({}, "The Matrix sync is working again.");
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        fail(error);
        await sleep(Math.min(250 * 2 ** failures++, 5000), undefined, { signal }).catch(() => {});
      }
    }
  }

  return {
    catchUp: () =>
      syncOnce(0).catch((error: unknown) => {
        fail(error);
        throw error;
      }),
    start() {
      loop ??= run();
    },
    async stop() {
      stopping.abort();
      await loop;
    },
    problem: () => problem,
    async current(given) {
      if (!problem) return;
      const deadline = AbortSignal.any([AbortSignal.timeout(LONG_POLL_MS), signal, ...(given ? [given] : [])]);
      await once(recoveries, "recovered", { signal: deadline }).catch(() => {
        throw new MatrixFailure("unavailable", `${problem}`);
      });
    },
  };
}
