import { hasCode, messageOf } from "@cambium/protocol";
import type { Pool } from "../chats/pool.ts";
import type { DispatchOptions } from "./ports.ts";
import { headOf, OPEN, type Row, rowAt } from "./rows.ts";
import type { Settlement } from "./settlement.ts";

/** Serves the queue: one row at a time for each chat, in order, with the chats taking turns. */
export interface Worker {
  start(): void;
  /** Looks for new rows as soon as the running transaction is over. */
  wake(): void;
  /** Starts nothing more but what is urgent, and resolves once nothing runs. */
  drain(): Promise<void>;
  stop(): void;
}

export function createWorker({ bus, db, log }: DispatchOptions, pool: Pool, settlement: Settlement): Worker {
  const ready = new Set<string>();
  /** Chats that are being served, or that wait for a timer. */
  const engaged = new Set<string>();
  const running = new Set<Promise<void>>();
  const timers = new Set<NodeJS.Timeout>();
  let phase: "new" | "running" | "draining" | "stopped" = "new";
  let [seen, turns] = [0, 0];
  let scheduled = false;

  function wake(): void {
    if (scheduled || phase === "new") return;
    scheduled = true;
    setImmediate(() => {
      scheduled = false;
      if (phase !== "stopped") db.read(scan).catch(complain);
    });
  }

  function complain(error: unknown): void {
    log.error({ error: messageOf(error) }, "The queue could not be used.");
  }

  function scan(): void {
    const last = db.get<{ last: number | null }>("SELECT max(position) AS last FROM inbound")?.last ?? 0;
    // At the start, the index of open rows spares reading every row that is done.
    const source = `SELECT position, chat, lane FROM inbound ${seen === 0 ? "INDEXED BY inbound_open" : ""}`;
    const sql = `${source} WHERE position > ? AND position <= ? AND ${OPEN} ORDER BY position`;
    const added = last > seen ? db.all<Pick<Row, "position" | "chat" | "lane">>(sql, seen, last) : [];
    seen = last;
    for (const { chat, lane } of added) if (lane !== "urgent" && !engaged.has(chat)) ready.add(chat);
    let started = 0;
    for (const chat of phase === "running" ? ready : []) {
      if (turns >= bus.max_concurrent_turns) break;
      if (started++ >= bus.batch_size) {
        wake();
        break;
      }
      ready.delete(chat);
      serveChat(chat);
    }
    for (const { position, lane } of added) if (lane === "urgent") serveUrgent(position);
  }

  function serveChat(chat: string): void {
    const row = headOf(db, chat);
    if (!row) return;
    const release = (): void => {
      engaged.delete(chat);
      ready.add(chat);
      wake();
    };
    engaged.add(chat);
    if (row.availableAt > Date.now()) {
      after(row.availableAt - Date.now(), release);
      return;
    }
    turns += 1;
    run(row, (pause) => {
      turns -= 1;
      if (pause === 0) return release();
      after(pause, release);
      wake();
    });
  }

  function serveUrgent(position: number): void {
    const row = phase === "stopped" ? undefined : rowAt(db, position);
    if (!row) return;
    const again = (): void => void db.read(() => serveUrgent(position)).catch(complain);
    if (row.availableAt > Date.now()) after(row.availableAt - Date.now(), again);
    else run(row, (pause) => (pause === 0 ? again() : after(pause, again)));
  }

  function after(ms: number, work: () => void): void {
    if (phase === "stopped") return;
    const timer = setTimeout(() => timers.delete(timer) && work(), Math.min(Math.max(ms, 0), 2 ** 31 - 1));
    timers.add(timer);
  }

  function run(row: Row, next: (pause: number) => void): void {
    const task: Promise<void> = attempt(row)
      .catch((error: unknown) => {
        complain(error);
        return bus.poll_ms;
      })
      .then((pause) => {
        running.delete(task);
        next(pause);
      });
    running.add(task);
  }

  /** Resolves to how long the chat must be left alone. */
  async function attempt(row: Row): Promise<number> {
    try {
      await pool.take(row);
    } catch (error) {
      // Someone has the session open in a terminal. Waiting for that uses no attempt.
      if (hasCode(error, "session_busy")) return bus.poll_ms;
      if (phase !== "running" && hasCode(error, "session_closed")) return bus.poll_ms;
      const latest = rowAt(db, row.position);
      const setback = { reason: messageOf(error), passing: !hasCode(error, "config"), ended: false };
      if (latest) await settlement.setBack(latest, setback);
    }
    return 0;
  }

  return {
    wake,
    start() {
      phase = "running";
      wake();
    },
    async drain() {
      if (phase === "running") phase = "draining";
      while (running.size > 0) await Promise.all(running);
    },
    stop() {
      phase = "stopped";
      for (const timer of timers) clearTimeout(timer);
    },
  };
}
