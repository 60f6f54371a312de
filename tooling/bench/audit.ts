// What the audit costs the built program: time per step, and space on disk.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Scratch } from "@cambium/testkit";
import { type Arrival, median, project, runSteps } from "./audit/steps.ts";

const ROUNDS = 3;
const UNFOLDED = { context_window: 100_000_000, context_compact_bytes: 1e9, pruner: { mode: "off" } };

function sizeOf(scratch: Scratch, arrivals: readonly Arrival[]): string {
  const conversation = (arrivals.at(-1)?.bytes ?? 0) - (arrivals[0]?.bytes ?? 0);
  const onDisk = (keep: RegExp): number =>
    readdirSync(scratch.cambiumHome, { recursive: true, encoding: "utf8" })
      .filter((name) => keep.test(name))
      .reduce((sum, name) => sum + statSync(join(scratch.cambiumHome, name)).blocks * 512, 0) / conversation;
  const [journal, audit] = [onDisk(/^cambium\.db/), onDisk(/^audit/)];
  const shares = `journal ${journal.toFixed(2)}× + audit ${audit.toFixed(2)}× = ${(journal + audit).toFixed(2)}×`;
  return `500 steps of 2 KB, a conversation of ${(conversation / 1e6).toFixed(2)} MB: ${shares} (target: 5×)`;
}

const steps = 500;
const runs = { on: [] as Arrival[][], off: [] as Arrival[][] };
async function measure(side: "on" | "off"): Promise<void> {
  await using scratch = project(steps, { ...UNFOLDED, audit: { enabled: side === "on" } });
  const arrivals = await runSteps(scratch, steps, "bash");
  runs[side].push(arrivals);
  if (side === "on" && runs.on.length === 1) console.log(sizeOf(scratch, arrivals));
}
// Side by side, so that whatever else the machine is doing slows both alike.
for (let round = 0; round < ROUNDS; round++) await Promise.all([measure("on"), measure("off")]);
// Means within a run, because the audit writes several steps at once and a median step would pay nothing.
for (const [from, to] of [
  [0, 500],
  [50, 150],
  [400, 500],
] as const) {
  const figure = (key: "at" | "cpu"): string => {
    const perStep = (run: Arrival[]): number => ((run[to]?.[key] ?? 0) - (run[from]?.[key] ?? 0)) / (to - from);
    const [on, off] = [median(runs.on.map(perStep)), median(runs.off.map(perStep))];
    return `${off.toFixed(2)} → ${on.toFixed(2)} ms (${(on / off).toFixed(2)}×)`;
  };
  console.log(`steps ${from}-${to}, audit off → on: ${figure("at")}; processor ${figure("cpu")} (target: 1.15×)`);
}
