import { expect, test, vi } from "vitest";
import * as z from "zod";
import { createMeter } from "../src/operations/meter.ts";
import { createMonitor, objectivesOf } from "../src/operations/slo.ts";
import { httpSettings } from "../src/settings.ts";

const limitsOf = (slo = {}) => z.object(httpSettings).parse({ slo }).slo;
const figures = (more = {}, depth = {}) => {
  const queue = { pending: 0, deadLetter: 0, ...depth };
  return { ...createMeter(1).read(), queue: { inbound: queue, outbound: queue }, ...more };
};
const breaches = (given, slo) =>
  objectivesOf(given, limitsOf(slo)).flatMap(({ name, breached }) => (breached ? name : []));

test("each objective is breached above its limit and not at it", () => {
  const rate = (failureRate) => ({ recentCalls: 20, failureRate });
  const at = figures(
    { tools: rate(0.2), mcp: rate(0.3), scheduler: { maxDelayMs: 60_000 } },
    { pending: 1000, deadLetter: 10 },
  );
  const above = figures(
    { tools: rate(0.3), mcp: rate(0.4), scheduler: { maxDelayMs: 60_001 } },
    { pending: 1001, deadLetter: 11 },
  );
  expect(breaches(at)).toEqual([]);
  expect(breaches(above)).toHaveLength(5);
  expect(breaches(above, { min_calls: 30 })).toEqual(["pending_queue", "dead_letter_queue", "scheduler_delay_ms"]);
  expect(breaches(above, { enabled: false })).toEqual([]);
});

test.each([
  ["pending_queue", 5],
  ["dead_letter_queue", 5],
  ["tool_failure_rate", 0.05],
  ["mcp_failure_rate", 0.05],
  ["scheduler_delay_ms", 5],
])("slo.max_%s limits that objective and no other", (name, limit) => {
  const rate = { recentCalls: 20, failureRate: 0.1 };
  const given = figures({ tools: rate, mcp: rate, scheduler: { maxDelayMs: 6 } }, { pending: 3, deadLetter: 3 });
  expect(breaches(given, { [`max_${name}`]: limit })).toEqual([name]);
});

test("one failed call alerts only where none may fail", () => {
  const quiet = figures({ tools: { recentCalls: 1, failureRate: 1 } });
  expect([breaches(quiet), breaches(quiet, { max_tool_failure_rate: 0 })]).toEqual([[], ["tool_failure_rate"]]);
});

test("each objective has a cool-down of its own, and a channel that fails is logged", async () => {
  let now = 0;
  const tell = vi.fn().mockRejectedValue(new Error("down"));
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const check = createMonitor({ limits: limitsOf({ alert_cooldown_ms: 5000 }), log, tell, now: () => now });
  const both = figures({}, { pending: 5000, deadLetter: 50 });

  await check(figures({}, { pending: 5000 }));
  now = 4999;
  await check(both);
  now = 5000;
  await check(both);
  await check(figures());
  expect(tell.mock.calls.map(([text]) => /max_(\w+)_queue/.exec(text)[1])).toEqual([
    "pending",
    "dead_letter",
    "pending",
  ]);
  expect([log.error.mock.calls.length, log.info.mock.calls.length]).toEqual([3, 2]);
});

test("failure rates forget old calls, tell MCP apart and do not count a stop", async () => {
  let now = 0;
  const meter = createMeter(3000, () => now);
  const call = (name, run, signal = new AbortController().signal) =>
    meter.feature.aroundCall({ call: { name }, context: { signal } }, run).catch(() => {});
  const fail = () => Promise.reject(new Error());

  await call("mcp__a__b", async () => ({ ok: false }));
  await call("bash", fail);
  now = 2000;
  await call("bash", fail, AbortSignal.abort());
  await call("bash", async () => ({ text: "" }));
  expect(meter.read()).toMatchObject({ tools: { failureRate: 0.5 }, mcp: { calls: 1, failureRate: 1 } });
  now = 3000;
  expect(meter.read()).toMatchObject({ tools: { calls: 4, failures: 2, failureRate: 0 }, mcp: { failureRate: 0 } });
});
