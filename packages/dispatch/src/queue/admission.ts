import type { Acceptance, Database, Inbound } from "@cambium/protocol";
import { inboundDepth, type Lane, type Row, reviveRow, updateRow } from "./rows.ts";
import type { BusSettings } from "./settings.ts";

type Refusal = Extract<Acceptance, { status: "refused" }>;

/** Puts an inbound in the queue, or among the dead letters when there is no room. It runs inside a transaction. */
export function admit(db: Database, bus: BusSettings, chat: string, inbound: Inbound, lane: Lane): Acceptance {
  const known = db.get<Pick<Row, "position" | "state" | "starts">>(
    "SELECT position, state, starts FROM inbound WHERE chat = ? AND id = ?",
    ...[chat, inbound.id],
  );
  const wasRefused = known?.state === "dead" && known.starts === 0;
  if (known && !wasRefused) return { status: "duplicate" };

  const now = Date.now();
  const { pending, processing, dead } = inboundDepth(db);
  const waiting = pending + processing;
  const refusal =
    lane === "urgent"
      ? undefined
      : (overflow(bus, waiting) ?? (lane === "metered" ? tooFast(db, bus, chat) : undefined));
  if (known) {
    if (refusal) return refusal;
    updateRow(db, known, "lane = ?", lane);
    reviveRow(db, known);
    return { status: "accepted" };
  }
  // A flood must not be able to fill the disk with what was refused.
  if (refusal && dead >= bus.max_pending_inbound) return refusal;

  const heldBack = lane !== "urgent" && waiting >= bus.overload_pending_threshold;
  db.run("INSERT OR IGNORE INTO chats (key) VALUES (?)", chat);
  db.run(
    "INSERT INTO inbound (chat, id, at, state, lane, available_at, reason, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    ...[chat, inbound.id, now, refusal ? "dead" : "pending", refusal ? "free" : lane],
    ...[heldBack ? now + bus.overload_backoff_ms : 0, refusal?.reason ?? null, JSON.stringify(inbound)],
  );
  return refusal ?? { status: "accepted" };
}

function overflow(bus: BusSettings, waiting: number): Refusal | undefined {
  if (waiting < bus.max_pending_inbound) return undefined;
  const reason = `The queue is full: ${waiting} messages are waiting (bus.max_pending_inbound).`;
  return { status: "refused", reason, retryAfterMs: Math.max(1000, bus.overload_backoff_ms) };
}

function tooFast(db: Database, bus: BusSettings, chat: string): Refusal | undefined {
  const { per_chat_rate_limit_max: most, per_chat_rate_limit_window_ms: window } = bus;
  const since = Date.now() - window;
  const blocking = db.get<{ at: number }>(
    "SELECT at FROM inbound WHERE chat = ? AND lane = 'metered' AND at > ? ORDER BY at DESC LIMIT 1 OFFSET ?",
    ...[chat, since, most - 1],
  );
  if (!blocking) return undefined;
  const reason = `This chat is over its rate limit of ${most} messages in ${window / 1000} s (bus.per_chat_rate_limit_max).`;
  return { status: "refused", reason, retryAfterMs: blocking.at - since };
}
