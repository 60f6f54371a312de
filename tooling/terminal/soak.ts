import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@cambium/protocol";
import { createScratch, type Responder, startModelServer, type Wire, waitFor } from "@cambium/testkit";
import { randomFrom } from "../bot/random.ts";
import { type Pty, startPty } from "./pty.ts";

export interface SoakPlan {
  seed: number;
  kills: number;
  wire: Wire;
}

export interface SoakReport {
  kills: number;
  /** The kills that came before the prompt, while the last crash was being mended. */
  whileStarting: number;
  requests: number;
  toolRuns: number;
  /** Calls that a kill caught while they ran, and those that it kept from starting. */
  unknownOutcomes: number;
  neverStarted: number;
  folds: number;
  /** Each way in which a promise was broken. */
  problems: string[];
}

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const PROMPT = /\w+ mode.*\n› Ask anything.*$/;
const CONFIG = { approval_mode: "allow", pruner: { mode: "extreme" } };
const FILLER = "A line that is read only to fill the window, so that old calls are folded.\n".repeat(200);
const STEPS_A_TURN = 4;

/** Kills one conversation in a terminal again and again, and then checks what resuming it promised. */
export async function soakTerminal({ seed, kills, wire }: SoakPlan): Promise<SoakReport> {
  const [planned, chance] = [randomFrom(seed), randomFrom(seed + 1)];
  const report = { kills: 0, whileStarting: 0, folds: 0 };
  const problems: string[] = [];
  const outcomes = new Map<string, string>();
  const heard = new Set<string>();
  let [marks, steps] = [0, 0];

  // Every call that writes appends a mark of its own to a file, so one that ran twice shows there.
  const script: Responder = async ({ calls, results, text, extendsPrevious }) => {
    for (const result of results) {
      const mark = /mark-\d+/.exec(JSON.stringify(calls.find(({ id }) => id === result.id)?.arguments))?.[0];
      if (mark) outcomes.set(mark, result.text);
    }
    if (!extendsPrevious && text.includes("Calls folded here")) report.folds += 1;
    const task = text.match(/task-\d+/g)?.at(-1) ?? "";
    steps = heard.has(task) ? steps + 1 : 0;
    heard.add(task);
    await sleep(chance() * 10);
    if (steps >= STEPS_A_TURN) return `Finished ${task}.`;
    const writes = [
      { name: "write_file", arguments: { path: "ran.txt", content: `mark-${marks++}\n`, append: true } },
      { name: "bash", arguments: { command: `echo mark-${marks++} >> ran.txt; sleep 0.02` } },
    ];
    return { thinking: "On we go.", calls: [...writes, { name: "read_file", arguments: { path: "filler.txt" } }] };
  };

  await using server = await startModelServer({ script });
  await using scratch = createScratch({ config: CONFIG, files: { "filler.txt": FILLER, "ran.txt": "" } });
  const place = { cwd: scratch.project, env: scratch.env({ server, wire }) };
  // The moments are fractions of these, so that they cover the same ground on a slow machine and a fast one.
  const took = { start: 0, step: 50 };

  async function visit(act: (pty: Pty) => Promise<void>): Promise<void> {
    const pty = startPty([process.execPath, PROGRAM, "--session", "soak"], place);
    try {
      await pty.sees(() => pty.started);
      await act(pty);
      process.kill(pty.pid, "SIGKILL");
      await pty.exited;
    } catch (error) {
      problems.push(`After ${report.kills} kills: ${messageOf(error).slice(-1500)}`);
    } finally {
      await pty.stop();
    }
  }

  async function begin(pty: Pty, task: string): Promise<void> {
    const start = Date.now();
    await pty.sees(() => PROMPT.test(pty.screen()));
    took.start = Date.now() - start;
    await pty.enter(task);
    await pty.sees(() => heard.has(task));
  }

  for (; report.kills < kills && problems.length === 0; report.kills += 1) {
    const [early, step, fraction] = [planned() < 0.15, Math.floor(planned() * (STEPS_A_TURN + 1)), planned()];
    await visit(async (pty) => {
      if (early && took.start > 0) {
        report.whileStarting += 1;
        return sleep(fraction * took.start);
      }
      await begin(pty, `task-${report.kills}`);
      const start = Date.now();
      await waitFor(() => steps >= step);
      if (step > 0) took.step = (Date.now() - start) / step;
      await sleep(fraction * took.step);
    });
  }
  await visit(async (pty) => {
    await begin(pty, `task-${kills}`);
    await pty.sees(`Finished task-${kills}.`);
  });

  problems.push(...server.refusals.map((refusal) => `The model refused a request: ${refusal}`));
  const remembered = new Set(server.requests.at(-1)?.text.match(/task-\d+/g));
  for (const task of heard) if (!remembered.has(task)) problems.push(`The message ${task} was lost.`);
  const runs = Map.groupBy(scratch.read("ran.txt").match(/.+/g) ?? [], (mark) => mark);
  for (const [mark, { length }] of runs) {
    if (length > 1) problems.push(`The call with ${mark} ran ${length} times.`);
    if (!outcomes.has(mark)) problems.push(`The call with ${mark} ran, and the model was never told.`);
  }
  const reading = (words: RegExp): string[] => [...outcomes].flatMap(([mark, text]) => (words.test(text) ? mark : []));
  const unknown = reading(/outcome of this call is unknown/);
  const unstarted = reading(/not run\b(?! again)/i);
  for (const [mark, text] of outcomes) {
    if (!unknown.includes(mark) && runs.has(mark) === unstarted.includes(mark))
      problems.push(`The call with ${mark} ${runs.has(mark) ? "ran" : "did not run"}, but the model read: ${text}`);
  }

  using database = new DatabaseSync(join(scratch.cambiumHome, "cambium.db"), { readOnly: true });
  const integrity = database.prepare("PRAGMA integrity_check").get()?.integrity_check;
  if (integrity !== "ok") problems.push(`The journal is damaged: ${integrity}`);
  const audit = await scratch.run(PROGRAM, ["audit", "verify"]);
  if (audit.code !== 0) problems.push(`The audit does not verify: ${audit.stdout}${audit.stderr}`);

  const counts = { toolRuns: runs.size, unknownOutcomes: unknown.length, neverStarted: unstarted.length };
  return { ...report, requests: server.requests.length, ...counts, problems };
}
