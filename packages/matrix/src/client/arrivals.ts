import { type Log, messageOf } from "@cambium/protocol";
import type { Database } from "./database.ts";
import type { Consumer, Update } from "./port.ts";
import { plainEvent, type WireEvent } from "./wire.ts";

/** What a sync brought for a room. Ciphertext is stored as it came. */
export type Arrival =
  | { kind: "event" | "early"; event: WireEvent }
  | { kind: "invite"; inviter: string }
  | { kind: "left" }
  | { kind: "tombstone"; sender: string };

/** The queue between the sync and the consumer. */
export interface Arrivals {
  /** Call it in the transaction that advances the sync token. */
  add(roomId: string, arrival: Arrival): void;
  start(consume: Consumer): void;
  /** Tries what was set aside in a room again now. */
  retry(roomId: string): void;
  stop(): Promise<void>;
}

export interface ArrivalsOptions {
  db: Database;
  log: Log;
  /** What to tell the consumer, if anything. */
  interpret(roomId: string, arrival: Arrival): Promise<Update | undefined>;
}

interface Row {
  seq: number;
  arrival: string;
  set_aside_at: number | null;
}

/** How long an arrival may hold up those behind it before it is set aside. */
const PATIENCE_MS = 10_000;
const KEPT_ASIDE_MS = 24 * 3_600_000;
const RETRY_ASIDE_MS = 60_000;

export function createArrivals({ db, log, interpret }: ArrivalsOptions): Arrivals {
  let consumer: Consumer | undefined;
  const workers = new Map<string, Promise<void>>();
  const woken = new Set<string>();
  const timers = new Map<string, NodeJS.Timeout>();
  const stuckSince = new Map<number, number>();
  /** When each room last tried what it had set aside. Trying with every new message would slow them all. */
  const retriedAt = new Map<string, number>();

  function isOverdue({ seq }: Row): boolean {
    const since = stuckSince.get(seq) ?? Date.now();
    stuckSince.set(seq, since);
    return Date.now() - since >= PATIENCE_MS;
  }

  function remove({ seq }: Row): "done" {
    // The consumer can take an event twice, so its answer need not wait for this.
    db.runUnsynced("DELETE FROM arrivals WHERE seq = ?", seq);
    stuckSince.delete(seq);
    return "done";
  }

  function setAside(roomId: string, row: Row): "aside" | "done" {
    if (row.set_aside_at === null) db.run("UPDATE arrivals SET set_aside_at = ? WHERE seq = ?", Date.now(), row.seq);
    else if (Date.now() - row.set_aside_at > KEPT_ASIDE_MS) {
      log.error({ room: roomId }, "Gave up on a Matrix event after a day.");
      return remove(row);
    }
    return "aside";
  }

  async function offer(
    roomId: string,
    row: Row,
    arrival: Arrival,
    consume: Consumer,
  ): Promise<"done" | "stuck" | "aside"> {
    const fresh = row.set_aside_at === null;
    try {
      const update = await interpret(roomId, arrival);
      if (update?.kind !== "undecryptable") {
        if (update) await consume(update);
        return remove(row);
      }
      if (fresh && !isOverdue(row)) return "stuck";
      if (fresh) await consume(update);
    } catch (error) {
      log.warn({ room: roomId, error: messageOf(error) }, "A Matrix event could not be handled yet.");
      if (fresh && !isOverdue(row)) return "stuck";
    }
    return setAside(roomId, row);
  }

  /** Resolves to how soon the room needs another look. */
  async function pass(roomId: string): Promise<number | undefined> {
    // Only a sender's own messages wait behind a stuck one, so nobody can delay another's "stop".
    const heldUp = new Set<string>();
    let retryMs: number | undefined;
    const retrying = Date.now() - (retriedAt.get(roomId) ?? 0) >= RETRY_ASIDE_MS / 2;
    if (retrying) retriedAt.set(roomId, Date.now());
    for (const row of db.all<Row>(
      "SELECT seq, arrival, set_aside_at FROM arrivals WHERE room = ? ORDER BY seq",
      roomId,
    )) {
      if (!consumer) return undefined;
      const arrival = JSON.parse(row.arrival) as Arrival;
      const sender = arrival.kind === "event" ? arrival.event.sender : "";
      if (heldUp.has(sender)) {
        // Its patience runs from now, or ten messages without a key would take ten times as long to report.
        isOverdue(row);
        continue;
      }
      const outcome = row.set_aside_at === null || retrying ? await offer(roomId, row, arrival, consumer) : "aside";
      if (outcome === "stuck") heldUp.add(sender);
      if (outcome === "aside") retryMs = RETRY_ASIDE_MS;
    }
    return heldUp.size > 0 ? PATIENCE_MS / 10 : retryMs;
  }

  async function work(roomId: string): Promise<void> {
    // The transaction that woke the room has to end first.
    await Promise.resolve();
    while (woken.delete(roomId)) {
      clearTimeout(timers.get(roomId));
      const retryMs = await pass(roomId).catch((error: unknown) => {
        log.error({ room: roomId, error: messageOf(error) }, "Cannot keep track of Matrix events.");
        return PATIENCE_MS;
      });
      if (retryMs !== undefined) timers.set(roomId, setTimeout(wake, retryMs, roomId).unref());
    }
    workers.delete(roomId);
  }

  function wake(roomId: string): void {
    if (!consumer) return;
    woken.add(roomId);
    if (!workers.has(roomId)) workers.set(roomId, work(roomId));
  }

  return {
    retry(roomId) {
      retriedAt.delete(roomId);
      wake(roomId);
    },
    add(roomId, arrival) {
      const event = arrival.kind === "event" ? plainEvent(roomId, arrival.event) : undefined;
      if (event?.redacts) {
        // A message withdrawn while it waited for its key must not run when the key comes.
        const sql = `DELETE FROM arrivals WHERE room = ? AND set_aside_at IS NOT NULL
          AND arrival ->> '$.event.event_id' = ? AND arrival ->> '$.event.sender' = ?`;
        db.run(sql, roomId, event.redacts, event.sender);
      }
      db.run("INSERT INTO arrivals (room, arrival) VALUES (?, ?)", roomId, JSON.stringify(arrival));
      wake(roomId);
    },
    start(consume) {
      consumer = consume;
      for (const { room } of db.all<{ room: string }>("SELECT DISTINCT room FROM arrivals")) wake(room);
    },
    async stop() {
      consumer = undefined;
      await Promise.all(workers.values());
      for (const timer of timers.values()) clearTimeout(timer);
    },
  };
}
