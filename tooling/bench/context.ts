// Usage: npm run bench:context [-- TRACES]
// What recorded runs cost in input, with each way of managing the context, as a multiple of managing nothing.
// The agent's behaviour is held fixed, so this says nothing about task success.
import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { contextFeature } from "@cambium/context-edit";
import { type Feature, textOf } from "@cambium/protocol";
import { type ConfigInput, readSurroundings } from "@cambium/sdk";
import { replayTrace } from "./context/replay.ts";

const TARGETS = { long: 0.3, short: 0.95, any: 1.03 };
const LONG_RUN_TOKENS = 100_000;
const MASK = "(Old output left out.)";

const folder = resolve(process.argv[2] ?? join(import.meta.dirname, "../../../shared/data/traces"));
if (!existsSync(folder)) {
  console.log(`Skipped: there are no traces in ${folder}. Name a folder of them: npm run bench:context -- FOLDER`);
  process.exit(0);
}

async function configured(values: ConfigInput): Promise<Feature> {
  const { config } = await readSurroundings({ env: {}, overrides: { source: "the benchmark", values } });
  return contextFeature({ settings: config.values, select: async ({ saved }) => saved });
}

/** Before every request, hides each result but the last ten. */
const masking: Feature = {
  async beforeRequest({ session }) {
    const changes = session.state.messages
      .flatMap((message) => (message.role === "assistant" ? Object.entries(message.results) : []))
      .slice(0, -10)
      .filter(([, result]) => !textOf(result.content).endsWith(MASK))
      .map(([label]) => ({ targets: [label], as: { kind: "text" as const, text: MASK } }));
    if (changes.length > 0) await session.append([{ type: "edit", reason: "mask", changes }]);
  },
};

const ways = {
  folding: await configured({}),
  masking,
  summarising: await configured({ pruner: { mode: "off" }, context_compact_bytes: Number.MAX_SAFE_INTEGER }),
};

const runs = [];
for (const name of readdirSync(folder).filter((file) => file.endsWith(".jsonl"))) {
  const file = join(folder, name);
  const none = await replayTrace(file, {});
  runs.push({
    name: basename(name, ".jsonl"),
    long: none.largestPrompt > LONG_RUN_TOKENS,
    none,
    folding: await replayTrace(file, ways.folding),
    masking: await replayTrace(file, ways.masking),
    summarising: await replayTrace(file, ways.summarising),
  });
}
type Run = (typeof runs)[number];

function ratio(some: readonly Run[], way: keyof typeof ways, cost: "cost" | "costByMarkers" = "cost"): number {
  return some.reduce((sum, run) => sum + run[way][cost], 0) / some.reduce((sum, run) => sum + run.none.cost, 0);
}

function row(name: string, cells: readonly string[]): void {
  console.log(name.padEnd(24) + cells.map((cell) => cell.padStart(14)).join(""));
}

const ratios = (some: readonly Run[]): string[] =>
  [
    ratio(some, "folding"),
    ratio(some, "folding", "costByMarkers"),
    ratio(some, "masking"),
    ratio(some, "summarising"),
  ].map((each) => `${each.toFixed(3)}×`);
const thousands = (...sizes: number[]): string => sizes.map((size) => `${Math.round(size / 1000)}K`).join(" → ");

row("", ["folding", "by markers", "masking", "summarising", "folds", "mean prompt", "largest"]);
for (const run of runs) {
  const { none, folding } = run;
  const sizes = [thousands(none.meanPrompt, folding.meanPrompt), thousands(none.largestPrompt, folding.largestPrompt)];
  row(run.name, [...ratios([run]), String(folding.edits), ...sizes]);
}
const long = runs.filter((run) => run.long);
const short = runs.filter((run) => !run.long);
row(`${long.length} long runs`, ratios(long));
row(`${short.length} short runs`, ratios(short));

const worse = (some: readonly Run[]): number =>
  Math.max(ratio(some, "folding"), ratio(some, "folding", "costByMarkers"));
const results = { long: worse(long), short: worse(short), any: Math.max(...runs.map((run) => worse([run]))) };
console.log("\nBy markers: folding where an edit forfeits the cache of every message, as on Anthropic's API.");
console.log("Groups are pooled by cost, and the targets are held against the worse of the two counts.\n");
for (const [name, title] of [
  ["long", "Long runs"],
  ["short", "Short runs"],
  ["any", "Worst run"],
] as const) {
  if (Number.isNaN(results[name])) continue;
  const missed = results[name] > TARGETS[name];
  console.log(`${title}: ${results[name].toFixed(3)}×, target ${TARGETS[name].toFixed(2)}×${missed ? ": MISSED" : ""}`);
  if (missed) process.exitCode = 1;
}
