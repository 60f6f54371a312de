import { globSync, mkdirSync } from "node:fs";
import { type RecordedRequest, type Reply, type ScriptedCall, startModelServer } from "@cambium/testkit";
import type { Environment } from "./programs.ts";
import type { Task } from "./task.ts";

const READS_A_STEP = 2;
const RESULTS_KEPT = 4;

export interface Scripted extends AsyncDisposable {
  /** A whole environment, with a home of its own and nothing of the user's. */
  env(home: string): Environment;
}

/** A stand-in that reads the project and then plays the reference fix. It exercises the harness and proves no skill. */
export async function startScripted(task: Task, work: string, plays: "fix" | "nothing"): Promise<Scripted> {
  const bash = (command: string): ScriptedCall => ({ name: "bash", arguments: { command } });
  const reads = globSync(["src/*.js", "docs/**/*.md"], { cwd: work })
    .sort()
    .map((path) => ({ name: "read_file", arguments: { path } }));
  const batches = Map.groupBy(reads, (_, index) => Math.floor(index / READS_A_STEP)).values();
  const fixing: Reply[] = [
    { text: "I'll start with the tests.", calls: [bash("node --test")] },
    ...batches.map((calls) => ({ calls })),
    { calls: [{ name: "write_file", arguments: { path: "fix.patch", content: task.fix } }] },
    { calls: [bash("git apply fix.patch && rm fix.patch && node --test")] },
  ];
  const steps = plays === "fix" ? fixing : [];

  function respond({ lastText, results, tools }: RecordedRequest): Reply | string {
    if (tools.length === 0) return "NOTHING";
    if (!lastText.includes("shrink it with edit_context")) return steps.shift() ?? "The script has ended.";
    const ids = results.flatMap(({ name, text }) => (name === "read_file" && /^\[(r\d+)\]/.exec(text)?.[1]) || []);
    return { calls: [{ name: "edit_context", arguments: { op: "drop", ids: ids.slice(0, -RESULTS_KEPT) } }] };
  }

  const server = await startModelServer({ script: respond });
  return {
    env(home) {
      mkdirSync(home, { recursive: true });
      // The script is ours, and has to run where there is no sandbox too.
      const own = { HOME: home, CAMBIUM_HOME: `${home}/cambium`, CAMBIUM_APPROVAL_MODE: "allow" };
      return { PATH: process.env.PATH, TMPDIR: process.env.TMPDIR, ...own, ...server.env("anthropic") };
    },
    [Symbol.asyncDispose]: server.close,
  };
}
