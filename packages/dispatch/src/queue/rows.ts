import type { Database, Inbound, SqlValue } from "@cambium/protocol";

/** An `urgent` row waits for nothing. A `metered` one counts towards its chat's rate limit. */
export type Lane = "urgent" | "metered" | "free";

/** An inbound message in the queue. */
export interface Row {
  position: number;
  /** The chat's key. */
  chat: string;
  id: string;
  at: number;
  /** A row stays `processing` through crashes and retries, until it is answered or dead. */
  state: "pending" | "processing" | "done" | "dead";
  lane: Lane;
  availableAt: number;
  /** Failures, and times that it was taken up, since its turn last made progress. */
  attempts: number;
  starts: number;
  /** How many of its turns have ended in failure. */
  round: number;
  session: string | null;
  /** Why it is dead, or why its turn is being cut short. */
  reason: string | null;
  inbound: Inbound;
}

export const OPEN = "state IN ('pending', 'processing')";

/** Rows that are done have no body, so the condition must leave them out. */
export function selectRows(db: Database, condition: string, ...values: SqlValue[]): Row[] {
  const columns =
    "position, chat, id, at, state, lane, available_at AS availableAt, attempts, starts, round, session, reason, body";
  return db
    .all<Omit<Row, "inbound"> & { body: string }>(`SELECT ${columns} FROM inbound WHERE ${condition}`, ...values)
    .map(({ body, ...row }) => ({ ...row, inbound: JSON.parse(body) }));
}

export function rowAt(db: Database, position: number): Row | undefined {
  return selectRows(db, `position = ? AND ${OPEN}`, position)[0];
}

export function headOf(db: Database, chat: string): Row | undefined {
  return selectRows(db, `chat = ? AND ${OPEN} AND lane != 'urgent' ORDER BY position LIMIT 1`, chat)[0];
}

export function isKnown(db: Database, chat: string, id: string): boolean {
  return db.get("SELECT 1 FROM inbound WHERE chat = ? AND id = ?", chat, id) !== undefined;
}

export function processing(db: Database, chat: string): Row[] {
  return selectRows(db, "chat = ? AND state = 'processing'", chat);
}

export function updateRow(
  db: Database,
  { position }: Pick<Row, "position">,
  change: string,
  ...values: SqlValue[]
): void {
  db.run(`UPDATE inbound SET ${change} WHERE position = ?`, ...values, position);
}

export function finishRow(db: Database, row: Pick<Row, "position">): void {
  updateRow(db, row, "state = 'done', body = NULL, reason = NULL");
}

/** A dead letter goes to the back of the queue, where the worker looks for what is new. */
export function reviveRow(db: Database, row: Pick<Row, "position">): void {
  const fresh = "state = 'pending', attempts = 0, starts = 0, available_at = 0, reason = NULL";
  updateRow(db, row, `${fresh}, at = ?, position = (SELECT max(position) + 1 FROM inbound)`, Date.now());
}

/** The key under which a row is submitted to its session. */
export function keyOf({ id, round }: Pick<Row, "id" | "round">): string {
  return round === 0 ? id : `${id}\n${round}`;
}

export type InboundDepth = Record<"pending" | "processing" | "dead", number>;

export function inboundDepth(db: Database): InboundDepth {
  const counts = db.all<{ state: string; rows: number }>("SELECT state, rows FROM depth");
  return Object.fromEntries(counts.map(({ state, rows }) => [state, rows])) as InboundDepth;
}
