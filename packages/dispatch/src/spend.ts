import { type Chat, chatKey, type Database, localDate } from "@cambium/protocol";
import type { QueueSettings } from "./queue/settings.ts";

type Limits = QueueSettings["daily_limits"];
type Scope = keyof Limits;

export interface Spent {
  tokens: number;
  cost: number;
}

export interface DailyBudget {
  charge(tokens: number, costUsd: number | null): void;
  exhausted(): string | undefined;
}

/** What has been spent today, in local time. It is on disk, so a restart does not fill a budget again. */
export interface Spend {
  /** The sender is asked for at each request, since a chat's turns are different people's. */
  budgetOf(chat: Chat, sender: () => string | undefined): DailyBudget;
  /** By the whole bot. */
  today(): Spent;
  /** Whether any limit is in dollars, and so needs models with a price. */
  readonly priced: boolean;
}

const WHO: Record<Scope, string> = { bot: "The bot", chat: "This chat", sender: "This sender" };

export function createSpend(db: Database, limits: Limits, onError: (error: unknown) => void): Spend {
  /** Charges count from the moment that they are made, and not only once they are committed. */
  const unwritten = new Map<string, Spent>();
  let pruned = "";

  function spentBy(payer: string): Spent {
    const written = db.get<Spent>(
      "SELECT tokens, cost FROM spend WHERE day = ? AND payer = ?",
      localDate(Date.now()),
      payer,
    );
    return sum(written, unwritten.get(payer));
  }

  function record(): void {
    const day = localDate(Date.now());
    if (pruned !== day) db.run("DELETE FROM spend WHERE day < ?", day);
    pruned = day;
    for (const [payer, { tokens, cost }] of unwritten) {
      db.run(
        `INSERT INTO spend VALUES (?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens, cost = cost + excluded.cost`,
        ...[day, payer, Math.round(tokens), cost],
      );
    }
    unwritten.clear();
  }

  function excess(scope: Scope, payer: string): string | undefined {
    const { max_cost, max_tokens } = limits[scope];
    if (max_cost === undefined && max_tokens === undefined) return undefined;
    const { tokens, cost } = spentBy(payer);
    const reached = (limit: string, key: string): string =>
      `${WHO[scope]} has reached its daily limit of ${limit} (daily_limits.${scope}.${key}). It starts again at midnight.`;
    if (max_cost !== undefined && cost >= max_cost) return reached(`$${max_cost}`, "max_cost");
    return max_tokens !== undefined && tokens >= max_tokens ? reached(`${max_tokens} tokens`, "max_tokens") : undefined;
  }

  return {
    today: () => spentBy("bot"),
    priced: Object.values(limits).some(({ max_cost }) => max_cost !== undefined),
    budgetOf(chat, sender) {
      function payers(): [Scope, string][] {
        const name = sender();
        const person: [Scope, string][] = name === undefined ? [] : [["sender", `sender ${chat.channel}:${name}`]];
        return [["bot", "bot"], ["chat", `chat ${chatKey(chat)}`], ...person];
      }
      return {
        exhausted: () =>
          payers().reduce<string | undefined>((found, [scope, payer]) => found ?? excess(scope, payer), undefined),
        charge(tokens, costUsd) {
          for (const [, payer] of payers())
            unwritten.set(payer, sum(unwritten.get(payer), { tokens, cost: costUsd ?? 0 }));
          db.write(record).catch(onError);
        },
      };
    },
  };
}

function sum(a: Spent | undefined, b: Spent | undefined): Spent {
  return { tokens: (a?.tokens ?? 0) + (b?.tokens ?? 0), cost: (a?.cost ?? 0) + (b?.cost ?? 0) };
}
