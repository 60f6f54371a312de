import { unescape as decode } from "node:querystring";
import { type Log, messageOf } from "@cambium/protocol";
import type { HttpSettings } from "../settings.ts";
import type { Figures } from "./figures.ts";
import type { Health } from "./meter.ts";

const ALERT_TIMEOUT_MS = 5000;

type Limits = HttpSettings["slo"];

/** Each is limited by the setting of its name with `max_` in front. */
const OBJECTIVES = {
  pending_queue: {
    subject: "The number of waiting messages",
    read: ({ queue }: Figures) => queue.inbound.pending + queue.outbound.pending,
  },
  dead_letter_queue: {
    subject: "The number of dead letters",
    read: ({ queue }: Figures) => queue.inbound.deadLetter + queue.outbound.deadLetter,
  },
  tool_failure_rate: {
    subject: "The failure rate of tools",
    read: ({ tools }: Figures, limits: Limits) => rateOf(tools, limits),
  },
  mcp_failure_rate: {
    subject: "The failure rate of MCP calls",
    read: ({ mcp }: Figures, limits: Limits) => rateOf(mcp, limits),
  },
  scheduler_delay_ms: {
    subject: "The delay of scheduled tasks in milliseconds",
    read: ({ scheduler }: Figures) => scheduler?.maxDelayMs ?? 0,
  },
};

export type Objective = { name: keyof typeof OBJECTIVES; value: number; limit: number; breached: boolean };

export function objectivesOf(figures: Figures, limits: Limits): Objective[] {
  if (!limits.enabled) return [];
  return (Object.keys(OBJECTIVES) as Objective["name"][]).map((name) => {
    const value = OBJECTIVES[name].read(figures, limits);
    const limit = limits[`max_${name}`];
    return { name, value, limit, breached: value > limit };
  });
}

/** Missing calls count as good ones, so that one mistyped path on a quiet day alerts nobody. */
function rateOf({ recentCalls, failureRate }: Health, { min_calls }: Limits): number {
  return recentCalls < min_calls ? Math.round(failureRate * recentCalls) / min_calls : failureRate;
}

export interface MonitorOptions {
  limits: Limits;
  log: Log;
  /** Tells the people who run the bot, through its channels. */
  tell(text: string): Promise<void>;
  now?: () => number;
}

/** Gives the function that checks figures. It never rejects: an alert that cannot be sent is logged. */
export function createMonitor(options: MonitorOptions): (figures: Figures) => Promise<void> {
  const { limits, log, tell, now = () => performance.now() } = options;
  const alertedAt = new Map<string, number>();
  const open = new Set<string>();

  async function post(address: string, alert: object): Promise<void> {
    // fetch refuses an address that holds a password.
    const url = new URL(address);
    const login = url.username && Buffer.from(decode(`${url.username}:${url.password}`)).toString("base64");
    url.username = url.password = "";
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(login && { Authorization: `Basic ${login}` }) },
      body: JSON.stringify(alert),
      // A redirect would turn the POST into a GET, and the alert would seem delivered.
      redirect: "error",
      signal: AbortSignal.timeout(ALERT_TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
  }

  async function check({ name, value, limit, breached }: Objective): Promise<void> {
    const facts = { objective: name, value, limit };
    if (!breached) {
      if (open.delete(name)) log.info(facts, "An objective is met again.");
      return;
    }
    if (now() - (alertedAt.get(name) ?? Number.NEGATIVE_INFINITY) < limits.alert_cooldown_ms) return;
    alertedAt.set(name, now());
    open.add(name);
    const text = `${OBJECTIVES[name].subject} is ${Number(value.toFixed(3))}, above slo.max_${name} (${limit}).`;
    log.warn(facts, text);
    const unsent = (to: string) => (error: unknown) =>
      log.error(
        { objective: name, error: messageOf((error as Error)?.cause ?? error) },
        `An alert did not reach ${to}.`,
      );
    const url = limits.alert_webhook_url;
    const alert = { type: "slo_alert", ...facts, text, at: new Date().toISOString() };
    await Promise.all([
      tell(text).catch(unsent("a channel")),
      url && post(url, alert).catch(unsent("the alert webhook")),
    ]);
  }

  return async (figures) => void (await Promise.all(objectivesOf(figures, limits).map(check)));
}
