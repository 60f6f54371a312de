import { CambiumError, type Database, type Inbound, type Outbox, textOf } from "@cambium/protocol";
import { type Parcel, textOfPart } from "./courier.ts";
import type { Direction } from "./ports.ts";
import { reviveRow, selectRows } from "./rows.ts";

const EXCERPT = 80;
/** Enough of a post's id to tell it from the others. */
const SHORT_ID = 10;

export interface DeadLetter {
  /** `in-…` or `out-…`. */
  id: string;
  direction: Direction;
  /** The chat's key. */
  chat: string;
  attempts: number;
  reason: string;
  at: number;
  excerpt: string;
}

export interface DeadLetters {
  /** Oldest first. The limit is 20 by default. */
  list(direction?: Direction | "all", limit?: number): Promise<DeadLetter[]>;
  /** Queues a dead letter again by its id, or the oldest (10 by default) of a direction. Resolves to those. */
  replay(which: string, limit?: number): Promise<DeadLetter[]>;
}

/** It works without a running bot, and one that runs in another process finds what was replayed. */
export function deadLettersOf(db: Database, outbox: Outbox, onReplay?: () => void): DeadLetters {
  type Found = { letter: DeadLetter; revive(): Promise<boolean> };

  async function inbound(limit: number): Promise<Found[]> {
    const rows = await db.read(() => selectRows(db, "state = 'dead' ORDER BY position LIMIT ?", limit));
    return rows.map(({ position, chat, attempts, reason, at, inbound: body }) => ({
      letter: {
        id: `in-${position}`,
        direction: "inbound",
        chat,
        attempts,
        reason: reason ?? "",
        at,
        excerpt: excerptOf(wordsOf(body)),
      },
      revive: () =>
        db.write(
          () => {
            const dead = db.get("SELECT 1 FROM inbound WHERE position = ? AND state = 'dead'", position) !== undefined;
            if (dead) reviveRow(db, { position });
            return dead;
          },
          { sync: true },
        ),
    }));
  }

  async function outbound(limit: number): Promise<Found[]> {
    return (await outbox.dead(limit)).map(
      ({ id, destination: chat, failures: attempts, reason, diedAt: at, content }) => {
        const parcel = content as Parcel;
        const excerpt = excerptOf(parcel.text ?? textOfPart(parcel.content));
        return {
          letter: { id: `out-${id.slice(0, SHORT_ID)}`, direction: "outbound", chat, attempts, reason, at, excerpt },
          revive: () => outbox.revive(id),
        };
      },
    );
  }

  async function find(direction: Direction | "all", limit: number): Promise<Found[]> {
    const found = [
      ...(direction === "outbound" ? [] : await inbound(limit)),
      ...(direction === "inbound" ? [] : await outbound(limit)),
    ];
    if (direction === "all") found.sort((a, b) => a.letter.at - b.letter.at);
    return found.slice(0, limit);
  }

  return {
    list: async (direction = "all", limit = 20) => (await find(direction, limit)).map(({ letter }) => letter),
    async replay(which, limit = 10) {
      const chosen = isDirection(which)
        ? await find(which, limit)
        : (await find("all", Number.MAX_SAFE_INTEGER)).filter(({ letter }) => letter.id === which);
      if (chosen.length === 0 && !isDirection(which))
        throw new CambiumError(
          "not_found",
          `There is no dead letter "${which.slice(0, 60)}". "dlq list" shows their ids.`,
        );
      const replayed: DeadLetter[] = [];
      for (const { letter, revive } of chosen) if (await revive()) replayed.push(letter);
      onReplay?.();
      return replayed;
    },
  };
}

export function isDirection(word: string): word is Direction | "all" {
  return word === "inbound" || word === "outbound" || word === "all";
}

function wordsOf(inbound: Inbound): string {
  if (inbound.type === "message") return textOf(inbound.content);
  if (inbound.type === "command") return inbound.line;
  return inbound.type === "note" ? inbound.text : `(${inbound.type})`;
}

function excerptOf(text: string): string {
  const line = text
    .slice(0, 4 * EXCERPT)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > EXCERPT ? `${line.slice(0, EXCERPT).toWellFormed()}…` : line;
}
