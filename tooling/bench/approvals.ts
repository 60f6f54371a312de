// Judges the shell commands of recorded agent sessions and counts how many would ask. None of them is run.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ApprovalMode } from "@cambium/policy";
import { createSession } from "@cambium/sdk";
import { createScratch } from "@cambium/testkit";

const TRACES = join(import.meta.dirname, "../../../shared/data/traces");
const SANDBOX_TARGET = 0.05;

/** Where the recorded sessions had their project. */
const RECORDED_ROOT = /\/testbed|(\/home\/user|~)\/workspaces\/pi-mono/g;

interface Line {
  tool_calls?: { name: string; arguments: { command?: string } }[] | null;
}

function commandsIn(file: string): string[] {
  const lines: Line[] = readFileSync(join(TRACES, file), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return lines
    .flatMap((line) => line.tool_calls ?? [])
    .flatMap((call) => (call.name === "bash" && call.arguments.command) || []);
}

async function measure(mode: ApprovalMode, commands: readonly string[]): Promise<number> {
  await using scratch = createScratch();
  const cwd = scratch.project;
  await using session = await createSession({
    cwd,
    env: scratch.env(),
    provider: "debug",
    config: { approval_mode: mode },
  });
  const { policy } = session.host;
  const absence = mode === "sandbox" && (await policy.sandboxAbsence());
  if (absence) console.log(`There is no sandbox, so that mode asks instead. ${absence}`);

  const causes = new Map<string, number>();
  const times: number[] = [];
  for (const recorded of commands) {
    const command = recorded.replace(RECORDED_ROOT, cwd).replaceAll("/home/user", scratch.home);
    const started = performance.now();
    const { verdict, by, text } = await policy.explain(`bash(${command})`, { cwd, session: session.port.context });
    times.push(performance.now() - started);
    if (verdict === "allow") continue;
    causes.set(by, (causes.get(by) ?? 0) + 1);
    if (process.argv.includes(`--list=${mode}`)) console.log(text.split("\n")[0]);
  }

  const stopped = [...causes.values()].reduce((sum, count) => sum + count, 0);
  const share = stopped / commands.length;
  const median = times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0;
  console.log(`${mode} mode: ${stopped} of ${commands.length} ask or are refused (${(share * 100).toFixed(1)}%)`);
  console.log(`  median time to judge one: ${median.toFixed(2)} ms`);
  for (const [by, count] of [...causes].sort((a, b) => b[1] - a[1]))
    console.log(`  ${String(count).padStart(4)}  ${by}`);
  return share;
}

if (existsSync(TRACES)) {
  const commands = readdirSync(TRACES)
    .filter((file) => file.endsWith(".jsonl"))
    .flatMap(commandsIn);
  if ((await measure("sandbox", commands)) > SANDBOX_TARGET) process.exitCode = 1;
  await measure("ask", commands);
} else console.log(`Skipped: there are no recorded sessions in ${TRACES}.`);
