// What snapshots add to a turn in a large repository, against `git status` there. Usage: snapshot [FILES]
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { AllowedCall, Effect, SessionContext, TurnEnd } from "@cambium/protocol";
import { createSession } from "@cambium/sdk";
import { createScratch } from "@cambium/testkit";
import { undoFeature } from "@cambium/tools/undo";

const FILES = Number(process.argv[2] ?? 50_000);
const ROUNDS = 9;
const TARGET = 2;

const nameOf = (at: number): string => `package${at % 50}/module${at % 2000}/file${at}.ts`;
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

await using scratch = createScratch();
for (let at = 0; at < FILES; at++) scratch.write(nameOf(at), `export const value${at} = ${at};\n`.repeat(30));
// Git reads a file again for as long as it is as new as the index, which would slow the baseline unfairly.
await setTimeout(1100);
scratch.git("-c", "core.bigFileThreshold=1", "add", "--all");
scratch.git("commit", "--quiet", "--message=Add many files");

const env = scratch.env();
await using agent = await createSession({ cwd: scratch.project, env, provider: "debug" });
const session: SessionContext = agent.port.context;
const feature = undoFeature({ settings: agent.host.config.values, dataDir: scratch.cambiumHome, env });
const context = { session, cwd: scratch.project, signal: new AbortController().signal };
const call = (effect: Effect): Promise<number> =>
  timed(() =>
    feature.aroundCall?.({ effects: [effect], context } as unknown as AllowedCall, async () => ({ text: "" })),
  );
const write = (): Promise<number> => call({ kind: "command", command: "true" });
const end = (): Promise<number> => timed(() => feature.afterTurn?.({} as TurnEnd, session));

const reading = (await call({ kind: "read", path: scratch.project })) + (await end());
const stored = existsSync(join(scratch.cambiumHome, "snapshots"));
const first = await write();
await end();

function change(round: number): string[] {
  const names = [0, 1, 2, 3, 4].map((at) => nameOf((round * 5 + at) % FILES));
  const paths = [...names, `new${round}.ts`].map((name) => scratch.path(name));
  for (const path of paths) appendFileSync(path, "// edited\n");
  return paths;
}

const rounds: Record<"status" | "opening" | "later" | "closing" | "editing", number>[] = [];
for (let round = 0; round < ROUNDS; round++) {
  const status = await timed(() => scratch.git("--no-optional-locks", "status", "--porcelain"));
  const [opening, later] = [await write(), await write()];
  change(round);
  const closing = await end();
  let editing = await call({ kind: "write", path: scratch.path(nameOf(0)) });
  for (const path of change(ROUNDS + round)) editing += await call({ kind: "write", path });
  rounds.push({ status, opening, later, closing, editing: editing + (await end()) });
}

const status = median(rounds.map((round) => round.status));
function report(label: string, time: (round: (typeof rounds)[number]) => number): number {
  const ratio = median(rounds.map((round) => time(round) / round.status));
  console.log(`${label.padEnd(44)} ${median(rounds.map(time)).toFixed(1).padStart(7)} ms  ${ratio.toFixed(2)}x`);
  return ratio;
}
console.log(`${FILES} files, medians of ${ROUNDS} turns. git status: ${status.toFixed(1)} ms`);
console.log(`A turn that reads: ${reading.toFixed(2)} ms, ${stored ? "made a store" : "nothing stored"}`);
console.log(`The project's first snapshot: ${first.toFixed(0)} ms`);
const opening = report("Snapshot before a turn's first write", (round) => round.opening);
const closing = report("Snapshot at its end, with 6 files changed", (round) => round.closing);
report("Both together, in a turn with commands", (round) => round.opening + round.closing);
report("Both together, with only file tools", (round) => round.editing);
report("Each later call", (round) => round.later);
if (stored || Math.max(opening, closing) > TARGET) process.exitCode = 1;
