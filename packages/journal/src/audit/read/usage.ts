import { addUsage, counted, table, UNKNOWN_USAGE, type Usage } from "@cambium/protocol";
import { dollars, duration } from "./format.ts";
import type { Recorded } from "./recorded.ts";
import { type Request, requestsOf } from "./requests.ts";

const HEADINGS = ["#", "role", "model", "time", "input", "cached", "written", "output", "hit", "cost"];
const FIGURES = HEADINGS.flatMap((name, column) => (name === "role" || name === "model" ? [] : [column]));
/** Providers cache nothing shorter, and in blocks, so a smaller shortfall is no break. */
const CACHE_GRAIN = 1024;

/** Each turn once. A request's usage is part of its turn's, and so is a child's, unless it ended between turns. */
export function totalUsage(audit: Recorded): { turns: number; usage: Usage } {
  const ends = audit.of("turn_end").filter((end) => end.included_in === undefined);
  const between = audit.of("child_usage").filter(({ turn }) => !turn);
  return { turns: ends.length, usage: [...ends, ...between].map((end) => end.usage).reduce(addUsage, UNKNOWN_USAGE) };
}

/** What each request used, as its provider reported it, and why the cache broke where it did. */
export function usage(audit: Recorded): string[] {
  const requests = requestsOf(audit);
  const jobs = audit.of("child_usage").map(({ role, child, usage }) => ["", role, child, "", ...figures(usage)]);
  if (requests.length + jobs.length === 0) return ["No request was made."];
  const breaks = cacheBreaks(requests);
  const { turns, usage: total } = totalUsage(audit);
  const rows = requests.map(({ number, role, start, end, reply }) => [
    ...[String(number), role, start.model, end ? duration(end.ms) : "-"],
    ...figures(reply?.usage ?? UNKNOWN_USAGE),
  ]);
  const last = ["", "total", counted(turns, "turn"), "", ...figures(total)];
  const lines = table([HEADINGS, ...rows, ...jobs, last], FIGURES).split("\n");
  for (const request of requests) {
    const notes = [mishapOf(request), breaks.get(request)].filter(Boolean);
    if (notes.length > 0) lines[request.number] += `  ${notes.join("; ")}`;
  }

  const ended = new Set(audit.of("turn_end").map(({ turn }) => turn));
  const open = audit.of("turn_start").filter(({ session, turn }) => session === undefined && !ended.has(turn));
  const parent = audit.of("open")[0]?.parent;
  const rate = hitRate(total);
  const cached = `${rate} (${total.cache_read_tokens} of ${total.input_tokens} input tokens)`;
  return [
    ...lines,
    "",
    `Cache hit rate: ${rate === "-" ? "not reported" : cached}. ${counted(breaks.size, "cache break")}.`,
    ...(open.length > 0 ? [`Not in the total: ${counted(open.length, "turn")} with no recorded end.`] : []),
    ...(parent ? ["This is part of its conversation's total."] : []),
  ];
}

function mishapOf({ end, reply }: Request): string | undefined {
  if (!end) return "no end recorded";
  if (end.error === "interrupted") return end.error;
  if (end.error) return end.status && end.status >= 400 ? `failed (${end.status})` : "failed";
  return reply?.stop === "cut_off" ? "cut off" : undefined;
}

function cacheBreaks(requests: readonly Request[]): Map<Request, string> {
  const breaks = new Map<Request, string>();
  const conversations = new Map<string | undefined, { answered?: Request; changes: Request["changes"] }>();
  for (const request of requests) {
    const { answered, changes: earlier = [] } = conversations.get(request.start.session) ?? {};
    // A failed attempt reads no cache, so its changes are charged to the next one that is answered.
    const changes = [...earlier, ...request.changes];
    conversations.set(
      request.start.session,
      request.reply ? { answered: request, changes: [] } : { answered, changes },
    );
    const cause = answered && request.reply && causeOfBreak(answered, request, changes);
    if (cause) breaks.set(request, `cache break: ${cause}`);
  }
  return breaks;
}

function causeOfBreak(before: Request, request: Request, changes: Request["changes"]): string | undefined {
  if (changes.length > 0) return changes.map(({ change, entry }) => `${change}, entry ${entry}`).join("; ");
  if (before.start.model !== request.start.model) return `no entry; the last reply came from ${before.start.model}`;
  const { input_tokens, cache_read_tokens, cache_write_tokens } = before.reply?.usage ?? UNKNOWN_USAGE;
  const read = request.reply?.usage.cache_read_tokens ?? null;
  const held = Math.min(input_tokens ?? 0, (cache_read_tokens ?? 0) + (cache_write_tokens ?? 0));
  if (read === null || held - read < CACHE_GRAIN) return undefined;
  return `no entry; the provider missed its cache ${duration(request.start.at - before.start.at)} after #${before.number}`;
}

function figures(usage: Usage): string[] {
  const counts = [usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens, usage.output_tokens];
  return [...counts.map((count) => String(count ?? "-")), hitRate(usage), dollars(usage.cost_usd)];
}

function hitRate({ input_tokens, cache_read_tokens }: Usage): string {
  return input_tokens && cache_read_tokens !== null ? `${Math.floor((100 * cache_read_tokens) / input_tokens)}%` : "-";
}
