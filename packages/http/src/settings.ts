import { type SettingsOf, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";

/** A project's file has no say in what the bot exposes, or in where its alerts go. */
function own<Schema extends z.ZodType>(schema: Schema, description: string, secret = false): Schema {
  return setting(schema, { description, project: "never", secret });
}

const host = (): z.ZodDefault<z.ZodString> => z.string().min(1).default("127.0.0.1");
const port = (usual: number): z.ZodDefault<z.ZodInt> => z.int().min(0).max(65_535).default(usual);
const share = (usual: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).max(1).default(usual);
const count = (usual: number, least = 0): z.ZodDefault<z.ZodInt> => z.int().min(least).default(usual);
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const httpSettings = {
  webhook: settingGroup({
    enabled: own(z.boolean().default(false), "Whether the bot takes messages over HTTP."),
    host: own(host(), "The address that the webhook listens on."),
    port: own(port(8788), "Its port. 0 takes a free one, which the log names."),
    path: own(
      z
        .string()
        .regex(/^(?=\/)(\/(?!\.\.?(\/|$))[\w.~-]+)*\/?$/, "a path such as /webhook, of letters, digits and . _ ~ -")
        .default("/webhook"),
      "Where messages are posted. Replies are read from /outbound below it.",
    ),
    auth_token: own(
      z.string().optional(),
      "The token that every request carries. Without it, one is made and kept in secrets/webhook_token.",
      true,
    ),
    max_body_bytes: own(count(1_000_000, 1), "The largest request body."),
    reply_ttl_ms: own(count(604_800_000, 1), "How long a reply can be read."),
    max_replies: own(count(10_000, 1), "How many replies are kept for each chat."),
  }),
  observability: settingGroup({
    enabled: own(z.boolean().default(true), "Whether the bot logs its figures at every report."),
    report_interval_ms: own(
      z.int().min(1).max(LONGEST_TIMER_MS).default(30_000),
      "How often the figures are logged and checked against slo.",
    ),
    http: settingGroup({
      enabled: own(z.boolean().default(false), "Whether /health, /metrics and /status are served."),
      host: own(host(), "The address that they are served on. They need no token."),
      port: own(port(3210), "Their port. 0 takes a free one, which the log names."),
    }),
  }),
  slo: settingGroup({
    enabled: own(z.boolean().default(true), "Whether a figure past its limit raises an alert."),
    alert_cooldown_ms: own(count(60_000), "The least time between two alerts about one figure."),
    max_pending_queue: own(count(2000), "The most messages that may wait, inbound and outbound together."),
    max_dead_letter_queue: own(count(20), "The most dead letters, inbound and outbound together."),
    max_tool_failure_rate: own(share(0.2), "The largest share of recent tool calls that may fail."),
    max_mcp_failure_rate: own(share(0.3), "The largest share of recent MCP calls that may fail."),
    max_scheduler_delay_ms: own(count(60_000), "How late a scheduled task may start."),
    window_ms: own(count(300_000, 1), "How far back the failure rates look."),
    min_calls: own(count(20, 1), "For an alert, recent failures are divided by at least this many calls."),
    alert_webhook_url: own(
      z
        .string()
        .refine(
          (text) => /^(\$|$)/.test(text) || (/^https?:/i.test(text) && URL.canParse(text)),
          "an http or https address, or a $VARIABLE that holds one",
        )
        .optional(),
      "Where alerts are posted, as JSON.",
      true,
    ),
  }),
};

export type HttpSettings = SettingsOf<typeof httpSettings>;
