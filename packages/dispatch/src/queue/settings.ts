import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

const positive = z.int().positive();
// The longest wait that a timer can hold.
const wait = positive.max(2 ** 31 - 1);

function own<Schema extends z.ZodType>(schema: Schema, description: string): Schema {
  return setting(schema, { description });
}

function dailyCaps(
  whose: string,
): z.ZodPrefault<z.ZodObject<{ max_cost: z.ZodOptional<z.ZodNumber>; max_tokens: z.ZodOptional<z.ZodInt> }>> {
  return settingGroup({
    max_cost: own(z.number().positive().optional(), `US dollars that ${whose} may spend in a day.`),
    max_tokens: own(positive.optional(), `Input and output tokens that ${whose} may use in a day.`),
  });
}

export const queueSettings = {
  bus: settingGroup({
    max_attempts: own(
      positive.max(100).default(5),
      "Tries in a row, a provider's retries among them, before a message or a post becomes a dead letter.",
    ),
    retry_backoff_ms: own(
      wait.or(z.literal(0)).default(1000),
      "The wait before the first retry. It doubles each time.",
    ),
    max_retry_backoff_ms: own(wait.default(60_000), "The longest wait between tries, unless the other side names one."),
    processing_timeout_ms: own(
      wait.default(120_000),
      "How long a turn may show no progress before it is tried again. Time in a tool or waiting for a person is free.",
    ),
    max_pending_inbound: own(positive.default(5000), "Unanswered messages beyond which new ones are refused."),
    max_pending_outbound: own(positive.default(5000), "Undelivered posts beyond which new ones become dead letters."),
    overload_pending_threshold: own(positive.default(2000), "Unanswered messages from which new ones are held back."),
    overload_backoff_ms: own(wait.or(z.literal(0)).default(500), "How long a message is held back under overload."),
    per_chat_rate_limit_window_ms: own(wait.default(60_000), "The window of the rate limit."),
    per_chat_rate_limit_max: own(positive.default(120), "Messages that one chat may send in that window."),
    max_concurrent_turns: own(positive.default(100), "Chats that are served at once."),
    batch_size: own(positive.default(50), "Turns that are started before the bot attends to its connections again."),
    poll_ms: own(wait.default(1000), "How often the bot looks for dead letters that another process has replayed."),
    drain_timeout_ms: own(
      wait.or(z.literal(0)).default(25_000),
      "How long a stopping bot waits for running turns. The rest continue at its next start.",
    ),
    idle_unload_ms: own(wait.default(600_000), "How long an idle chat's session and its programs stay loaded."),
    max_idle_chats: own(z.int().min(0).default(100), "Idle chats that stay loaded."),
  }),
  daily_limits: settingGroup({
    bot: dailyCaps("the bot"),
    chat: dailyCaps("each chat"),
    sender: dailyCaps("each sender"),
  }),
  cli: settingGroup({
    enabled: own(
      z.boolean().optional(),
      "Whether the bot chats on its console. By default if it has no other channel.",
    ),
  }),
};

export type QueueSettings = SettingsOf<typeof queueSettings>;
export type BusSettings = QueueSettings["bus"];
