import { backoff, chatOfKey, type Outbound, type ProviderFailure, typedAt } from "@cambium/protocol";
import type { Courier } from "./courier.ts";
import type { DispatchOptions, End, Verdict } from "./ports.ts";
import { finishRow, type Row, updateRow } from "./rows.ts";

const PASSING: readonly (ProviderFailure | undefined)[] = ["rate_limit", "timeout", "unavailable"];

type Source = Pick<Outbound, "session" | "turn">;

export interface Setback {
  reason: string;
  /** Whether another try could go better. */
  passing: boolean;
  /** Its turn has ended, so the next try needs a new one. */
  ended: boolean;
}

/** How a row ends. Each step posts first and records after, and a post that is made twice is sent once. */
export interface Settlement {
  /** `also` runs in the transaction that records it. */
  conclude(row: Row, end: End, source: Source, also: () => void): Promise<void>;
  setBack(row: Row, setback: Setback, also?: () => void): Promise<void>;
  announce(verdict: Verdict): Promise<void>;
}

export function createSettlement(options: DispatchOptions, courier: Courier): Settlement {
  const { bus, db, log, emit, review, mask } = options;

  async function announce(verdict: Verdict): Promise<void> {
    if (await review(verdict)) await courier.post(verdict.outbound);
  }

  function tell(row: Row, outcome: "done" | "retry" | "dead"): void {
    emit({ type: "settled", chat: chatOfKey(row.chat), direction: "inbound", outcome, ms: Date.now() - row.at });
  }

  async function setBack(row: Row, setback: Setback, also?: () => void): Promise<void> {
    const reason = mask(setback.reason);
    const attempts = Math.min(row.attempts + 1, bus.max_attempts);
    const dead = !setback.passing || attempts >= bus.max_attempts;
    const round = row.round + (setback.ended ? 1 : 0);
    const facts = { chat: row.chat, id: row.id, attempts, reason };
    const { disposable, door = "message" } = row.inbound;
    if (dead && options.channel(chatOfKey(row.chat).channel)) {
      const replay = typedAt(chatOfKey(row.chat).channel, `/dlq replay in-${row.position}`);
      const text = disposable
        ? `The ${door} failed. ${reason}`
        : `This message could not be answered. ${reason}\nAn admin can try it again with ${replay}.`;
      const about = { chat: chatOfKey(row.chat), ...inReplyTo(row), session: row.session ?? undefined };
      await announce({
        inbound: row.inbound,
        outbound: { ...about, key: `dead:${row.position}`, kind: "notice", text },
      });
    }
    const wait = backoff(attempts, bus.retry_backoff_ms, bus.max_retry_backoff_ms);
    await db.write(() => {
      const change = "state = ?, attempts = ?, starts = 1, round = ?, available_at = ?, reason = ?";
      if (dead && disposable) finishRow(db, row);
      else if (dead) updateRow(db, row, change, "dead", attempts, round, Date.now(), reason);
      else updateRow(db, row, change, "processing", attempts, round, Date.now() + wait, null);
      also?.();
    });
    if (dead) log.error(facts, disposable ? `A ${door} failed.` : "A message became a dead letter.");
    else log.warn(facts, "A message failed, and will be tried again.");
    tell(row, dead ? "dead" : "retry");
  }

  return {
    announce,
    setBack,
    async conclude(row, end, source, also) {
      const setback = setbackOf(row, end);
      if (setback) return setBack(row, setback, also);
      await announce({
        inbound: row.inbound,
        end,
        outbound: { ...answerOf(row.chat, end, source), ...inReplyTo(row) },
      });
      await db.write(() => {
        finishRow(db, row);
        also();
      });
      tell(row, "done");
    },
  };
}

function inReplyTo({ id, inbound: { metadata } }: Row): Pick<Outbound, "replyTo" | "metadata"> {
  return { replyTo: id, ...(metadata !== undefined && { metadata }) };
}

function setbackOf(row: Row, end: End): Setback | undefined {
  if (end.type !== "turn_end") return undefined;
  if (end.status === "cancelled" && row.reason) return { reason: row.reason, passing: true, ended: true };
  if (end.status !== "failed" || !end.error) return undefined;
  const passing = end.error.code === "journal" || PASSING.includes(end.error.kind);
  return { reason: end.reason ?? "The turn failed.", passing, ended: true };
}

export function answerOf(chat: string, end: End, source: Source): Outbound {
  const reason = end.type === "turn_end" && end.status !== "done" ? end.reason : undefined;
  const text = [end.text, reason].filter(Boolean).join("\n\n") || "Done.";
  return {
    chat: chatOfKey(chat),
    key: end.id,
    kind: "answer",
    text,
    ...source,
    ...(end.type === "command_end" && { plain: true }),
  };
}
