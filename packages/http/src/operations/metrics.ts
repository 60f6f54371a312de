import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Status } from "./status.ts";

const PREFIX = "cambium_";

/** One value, or one for each value of a label. What is unknown is left out, and never given as 0. */
type Reading = number | null | undefined | readonly (readonly [label: string, value: number | null])[];

/** A name that ends in `_total` is a counter. Its label, if it has one, follows it in braces. */
const METRICS: Record<string, [help: string, read: (status: Status) => Reading]> = {
  ready: ["1 while /health/ready answers 200.", ({ ready }) => Number(ready)],
  "queue_pending{direction}": ["Messages that wait.", ({ queue }) => column(queue, "pending")],
  "queue_processing{direction}": ["Messages whose turn is running.", ({ queue }) => column(queue, "processing")],
  "queue_dead_letter{direction}": ["Messages that were given up.", ({ queue }) => column(queue, "deadLetter")],
  "queue_arrived_total{status}": ["Messages that were offered.", ({ arrived }) => Object.entries(arrived)],
  "queue_done_total{direction}": ["Messages answered, and posts delivered.", ({ queue }) => column(queue, "done")],
  "queue_duration_ms_total{direction}": ["The time that those took.", ({ queue }) => column(queue, "ms")],
  "queue_retries_total{direction}": ["Tries that failed and are repeated.", ({ queue }) => column(queue, "retry")],
  loaded_chats: ["Chats whose session is in memory.", ({ loadedChats }) => loadedChats],
  "turns_total{status}": ["Turns, by how they ended.", ({ turns }) => Object.entries(turns)],
  "tokens_total{kind}": [
    "Tokens of ended turns. Input includes the cached ones.",
    ({ usage }) =>
      (["input", "output", "cache_read", "cache_write"] as const).map((kind) => [kind, usage[`${kind}_tokens`]]),
  ],
  cost_usd_total: ["The cost of ended turns, for models with a price.", ({ usage }) => usage.cost_usd],
  "tools_calls_total{tool}": ["Tool calls that ran.", ({ tools }) => column(tools.byName, "calls")],
  "tools_failures_total{tool}": ["Tool calls that failed.", ({ tools }) => column(tools.byName, "failures")],
  "tools_duration_ms_total{tool}": ["Time spent in tools.", ({ tools }) => column(tools.byName, "durationMs")],
  tools_failure_rate: ["The share of recent tool calls that failed.", ({ tools }) => tools.failureRate],
  mcp_calls_total: ["MCP calls that ran.", ({ mcp }) => mcp.calls],
  mcp_failures_total: ["MCP calls that failed.", ({ mcp }) => mcp.failures],
  mcp_failure_rate: ["The share of recent MCP calls that failed.", ({ mcp }) => mcp.failureRate],
  "mcp_server_ready{server}": [
    "1 while an MCP server is connected.",
    ({ mcpServers }) => mcpServers.map(({ name, state }) => [name, Number(state === "ready")]),
  ],
  mcp_reload_total: ["Reloads of the MCP configuration.", ({ mcpReloads }) => mcpReloads.total],
  mcp_reload_failures_total: ["Reloads that were rejected.", ({ mcpReloads }) => mcpReloads.failures],
  scheduler_active_tasks: ["Tasks that will run again.", ({ scheduler }) => scheduler?.active],
  scheduler_dispatched_total: ["Runs of scheduled tasks.", ({ scheduler }) => scheduler?.dispatched],
  scheduler_max_delay_ms: ["The latest start of a recent task.", ({ scheduler }) => scheduler?.maxDelayMs],
  "heartbeat_scope_sent_total{scope}": ["Heartbeats passed on.", ({ heartbeat }) => column(heartbeat?.scopes, "sent")],
  "heartbeat_scope_skipped_total{scope}": [
    "Heartbeats skipped or suppressed.",
    ({ heartbeat }) => column(heartbeat?.scopes, "skipped"),
  ],
  "heartbeat_scope_failed_total{scope}": [
    "Heartbeats that failed.",
    ({ heartbeat }) => column(heartbeat?.scopes, "failed"),
  ],
  isolation_workers: ["Isolated calls that run.", ({ isolation }) => isolation?.running],
  isolation_waiting: ["Isolated calls that wait for a worker.", ({ isolation }) => isolation?.waiting],
  isolation_failures_total: ["Workers that failed.", ({ isolation }) => isolation?.failures],
  isolation_open_circuits: ["Tools that are paused after failures.", ({ isolation }) => isolation?.openCircuits.length],
  "slo_breached{objective}": [
    "1 while a figure is past its limit.",
    ({ slo }) => slo.map(({ name, breached }) => [name, Number(breached)]),
  ],
};

function column<Key extends string>(rows: Record<string, { [name in Key]?: number }> | undefined, key: Key): Reading {
  return Object.entries(rows ?? {}).map(([name, row]) => [name, row[key] ?? null]);
}

let processRegistry: Registry | undefined;

/** The bot's parts count for themselves, so each scrape fills a fresh registry and nothing is counted twice. */
export async function renderMetrics(status: Status): Promise<{ text: string; contentType: string }> {
  if (!processRegistry) {
    processRegistry = new Registry();
    collectDefaultMetrics({ register: processRegistry, prefix: PREFIX });
  }
  const registry = Registry.merge([processRegistry]);
  for (const [key, [help, read]] of Object.entries(METRICS)) {
    const [name = "", label] = key.split(/[{}]/);
    const reading = read(status);
    if (reading === undefined || reading === null) continue;
    const options = { name: PREFIX + name, help, labelNames: label ? [label] : [], registers: [registry] };
    const metric = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
    if (typeof reading === "number") metric.inc(reading);
    else for (const [series, value] of reading) if (value !== null) metric.inc({ [label ?? ""]: series }, value);
  }
  return { text: await registry.metrics(), contentType: registry.contentType };
}
