import { addUsage, type Feature, type TurnStatus, UNKNOWN_USAGE, type Usage } from "@cambium/protocol";

const BUCKETS = 30;

export type Tally = { calls: number; failures: number };

/** Totals are since the start. The rate is of recent calls only, so that an old fault does not alert for ever. */
export type Health = Tally & { recentCalls: number; failureRate: number };

export type Work = {
  turns: Record<TurnStatus, number>;
  /** `null` until a provider has reported it. */
  usage: Usage;
  tools: Health & { byName: Record<string, Tally & { durationMs: number }> };
  mcp: Health;
};

export interface Meter {
  /** Counts the turns and calls of the sessions that have it. */
  feature: Feature;
  read(): Work;
}

export function createMeter(windowMs: number, now: () => number = () => performance.now()): Meter {
  const turns = { done: 0, incomplete: 0, cancelled: 0, failed: 0 };
  const byName = new Map<string, Tally & { durationMs: number }>();
  const tools = createHealth(windowMs, now);
  const mcp = createHealth(windowMs, now);
  let usage = UNKNOWN_USAGE;

  function record(name: string, failed: boolean, durationMs: number): void {
    const tally = byName.get(name) ?? { calls: 0, failures: 0, durationMs: 0 };
    byName.set(name, tally);
    count(tally, failed);
    tally.durationMs += durationMs;
    tools.add(failed);
    if (name.startsWith("mcp_") && name !== "mcp_reload") mcp.add(failed);
  }

  return {
    feature: {
      async aroundCall({ call, context }, run) {
        const started = now();
        let failed = true;
        try {
          const output = await run();
          failed = output.ok === false;
          return output;
        } finally {
          // Being stopped is not the tool's failure.
          record(call.name, failed && !context.signal.aborted, now() - started);
        }
      },
      async afterTurn(end, session) {
        // A child's usage is part of its parent's turn.
        if (session.parent) return;
        turns[end.status]++;
        usage = addUsage(usage, end.usage);
      },
    },
    read: () => ({
      turns: { ...turns },
      usage,
      tools: { ...tools.read(), byName: structuredClone(Object.fromEntries(byName)) },
      mcp: mcp.read(),
    }),
  };
}

/** The window is a few buckets, so its memory does not grow with the number of calls. */
function createHealth(windowMs: number, now: () => number): { add(failed: boolean): void; read(): Health } {
  const total: Tally = { calls: 0, failures: 0 };
  let buckets: (Tally & { at: number })[] = [];
  const recent = (): typeof buckets => buckets.filter(({ at }) => now() - at < windowMs);
  return {
    add(failed) {
      let bucket = buckets.at(-1);
      if (!bucket || now() - bucket.at >= windowMs / BUCKETS) {
        bucket = { at: now(), calls: 0, failures: 0 };
        buckets = [...recent(), bucket];
      }
      count(bucket, failed);
      count(total, failed);
    },
    read() {
      const sum = (key: keyof Tally): number => recent().reduce((all, bucket) => all + bucket[key], 0);
      const recentCalls = sum("calls");
      return { ...total, recentCalls, failureRate: recentCalls && sum("failures") / recentCalls };
    },
  };
}

function count(tally: Tally, failed: boolean): void {
  tally.calls++;
  if (failed) tally.failures++;
}
