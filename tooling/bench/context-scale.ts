// How a session of 5,000 steps, and a journal of 1,000 sessions, compare with small ones.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openJournal } from "@cambium/journal";
import { type EntryBody, estimatePrompt, type Provider, type Tool, UNKNOWN_USAGE } from "@cambium/protocol";
import { type ConfigInput, createSession } from "@cambium/sdk";
import { searchConversations } from "@cambium/sdk/program";
import { createScratch, type Scratch, startModelServer } from "@cambium/testkit";
import * as z from "zod";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const [SESSIONS, RESULTS_EACH, ROUNDS] = [1000, 40, 15];

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

const row = (...cells: unknown[]): void => console.log(cells.map((cell) => String(cell).padStart(12)).join(""));

/** About 1,600 characters, of words that every text has and of words that few have. */
function output(seed: number): string {
  const line = (at: number): string =>
    `export const item${(seed * 31 + at * 7919) % 50_000} = read(config, "error ${at}");`;
  return Array.from({ length: 32 }, (_, at) => line(at)).join("\n");
}

interface Growth {
  home: string;
  total: number;
  turnSteps: number;
  config: ConfigInput;
}

async function growSession(cwd: string, { home, total, turnSteps, config }: Growth): Promise<void> {
  let steps = 0;
  const look: Tool = {
    name: "look",
    description: "Returns text.",
    input: z.object({}),
    effects: () => [],
    run: async () => ({ text: output(steps) }),
  };
  const provider: Provider = {
    describe: async () => ({ window: 200_000, maxInputTokens: 184_000 }),
    async complete({ model, tools }) {
      const summary = { type: "text", text: output(steps) } as const;
      if (tools.length === 0) return { model, blocks: [summary], stop: "end", usage: UNKNOWN_USAGE };
      const call = { type: "call", id: "call", name: "look", arguments: {} } as const;
      const last = ++steps % turnSteps === 0;
      return {
        model,
        blocks: [{ type: "text", text: `Step ${steps}.` }, ...(last ? [] : [call])],
        stop: "end",
        usage: UNKNOWN_USAGE,
      };
    },
  };
  row("steps", "edits", "live tokens", "database", "a step", "heap", "time a step");
  await using session = await createSession({
    cwd,
    env: {},
    home,
    config,
    key: "long",
    provider,
    tools: [look],
    maxTurns: turnSteps,
  });
  const { context } = session.port;
  for (let started = performance.now(); steps < total; ) {
    await session.turn("Go on.");
    if (steps % 1000 !== 0) continue;
    const each = (performance.now() - started) / 1000;
    const edits = (await Array.fromAsync(context.history(["edit"]), () => 1)).length;
    const size = statSync(join(home, "cambium.db")).size;
    collectGarbage();
    const cells = [steps, edits, estimatePrompt(context.state), megabytes(size), `${Math.round(size / steps)} B`];
    row(...cells, megabytes(process.memoryUsage().heapUsed), `${each.toFixed(2)} ms`);
    started = performance.now();
  }
}

async function timeResume(scratch: Scratch): Promise<void> {
  await using server = await startModelServer({ manual: true });
  const seen = {
    fresh: { ms: [] as number[], rss: [] as number[] },
    long: { ms: [] as number[], rss: [] as number[] },
  };
  for (let round = 0; round < ROUNDS; round++) {
    for (const kind of ["fresh", "long"] as const) {
      const started = performance.now();
      const args = [
        "--session",
        kind === "long" ? kind : `fresh-${round}`,
        "--provider",
        "anthropic",
        "--model",
        "scripted",
        "-p",
        "Go on.",
      ];
      const program = scratch.start(PROGRAM, args, { server, stdin: "" });
      const { reply } = await server.next();
      seen[kind].ms.push(performance.now() - started);
      const status = process.platform === "linux" ? readFileSync(`/proc/${program.pid}/status`, "utf8") : "";
      seen[kind].rss.push(Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024);
      reply("Done.");
      await program.exited;
    }
  }
  const [fresh, long] = [median(seen.fresh.ms), median(seen.long.ms)];
  console.log(
    `\nFirst request: ${fresh.toFixed(0)} ms fresh, ${long.toFixed(0)} ms resumed: ${(long / fresh).toFixed(2)}× (target 1.5×)`,
  );
  console.log(
    `Peak memory by then: ${megabytes(median(seen.fresh.rss))} fresh, ${megabytes(median(seen.long.rss))} resumed`,
  );
}

async function timeSearch(file: string): Promise<void> {
  const writing = await openJournal(file);
  for (let session = 0; session < SESSIONS; session++) {
    const results = Array.from({ length: RESULTS_EACH }, (_, at): EntryBody => {
      const content = [{ type: "text" as const, text: output(session * RESULTS_EACH + at) }];
      return { type: "result", call: `r${at + 1}`, name: "look", outcome: "ok", content };
    });
    const owner = await writing.own((await writing.create({ cwd: "/project" })).id);
    await owner.append([
      ...results,
      { type: "turn_end", keys: [], status: "done", text: "", usage: UNKNOWN_USAGE, refused: 0 },
    ]);
    await owner.release();
  }
  await writing.close();
  console.log(
    `\nSearching ${SESSIONS} sessions of ${RESULTS_EACH} results, opening the journal included (target 100 ms):`,
  );
  for (const words of ["item4242", "item424*", "error", "read config error", '"export const" item7']) {
    const times: number[] = [];
    for (let round = 0; round < 5; round++) {
      const started = performance.now();
      const journal = await openJournal(file);
      const { data } = await searchConversations(journal, { words });
      times.push(performance.now() - started);
      await journal.close();
      if (data.length === 0) throw new Error(`Nothing was found for ${words}.`);
    }
    console.log(`  ${words.padEnd(24)}${median(times).toFixed(1)} ms`);
  }
}

await using scratch = createScratch();
console.log("Long turns, folded:");
await growSession(scratch.project, { home: scratch.cambiumHome, total: 5000, turnSteps: 50, config: {} });
console.log("\n2,000 short turns, summarised:");
const summarised: ConfigInput = { pruner: { mode: "off" }, context_compact_pct: 12 };
await growSession(scratch.project, {
  home: join(scratch.root, "summarised"),
  total: 4000,
  turnSteps: 2,
  config: summarised,
});
await timeResume(scratch);
await timeSearch(join(scratch.root, "many", "cambium.db"));
