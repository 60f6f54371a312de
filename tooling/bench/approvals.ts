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

/**
 * What the sandbox would block: changing the repository, installing, and the network. The model then asks to run it
 * outside. Nothing is run here, so this is an estimate from the text, and misses what a script does within.
 */
const BLOCKED = new RegExp(
  String.raw`(^|[;&|(]) *(${[
    "git( -C \\S+)? (add|commit|checkout|switch|restore|reset|rm|mv|merge|rebase|revert|cherry-pick|pull|fetch|clone)",
    "git( -C \\S+)? (stash(?! (list|show))|(tag|branch) (-[adDm] )?\\w\\S*)",
    "(npm|pnpm|yarn|bun|pip3?|python3? -m pip|uv|conda|cargo|gem) (i|ci|install|add|update|sync|view)",
    "(curl|wget)(?!.*(localhost|127\\.0\\.0\\.1))|gh",
  ].join("|")})(\s|$)`,
  "m",
);

const SECOND_ASK = "blocked by the sandbox, then asks to run outside (estimated from the text)";

/** The share of commands that need a person who answers "for this session" where that is offered. */
async function measure(mode: ApprovalMode, recordings: readonly string[][]): Promise<number> {
  await using scratch = createScratch();
  const cwd = scratch.project;
  await using session = await createSession({
    cwd,
    env: scratch.env(),
    provider: "debug",
    config: { approval_mode: mode },
  });
  const { policy } = session.host;
  const venue = { cwd, session: session.port.context };
  const absence = mode === "sandbox" && (await policy.sandboxAbsence());
  if (absence) console.log(`There is no sandbox, so that mode asks instead. ${absence}`);

  const causes = new Map<string, number>();
  const times: number[] = [];
  let unsettled = 0;
  for (const commands of recordings) {
    const answered = new Set<string>();
    for (const recorded of commands) {
      const command = recorded.replace(RECORDED_ROOT, cwd).replaceAll("/home/user", scratch.home);
      const started = performance.now();
      const first = await policy.explain(`bash(${command})`, venue);
      times.push(performance.now() - started);
      const blocked = first.verdict === "allow" && first.sandboxed && BLOCKED.test(command);
      const { verdict, by, text, remember } = blocked ? await policy.explain(`unsandboxed(${command})`, venue) : first;
      if (verdict === "allow") continue;
      const cause = blocked ? SECOND_ASK : by;
      causes.set(cause, (causes.get(cause) ?? 0) + 1);
      if (remember.length === 0 || remember.some((rule) => !answered.has(rule))) unsettled++;
      for (const rule of remember) answered.add(rule);
      if (process.argv.includes(`--list=${mode}`)) console.log(blocked ? command.split("\n")[0] : text.split("\n")[0]);
    }
  }

  const stopped = [...causes.values()].reduce((sum, count) => sum + count, 0);
  const percent = (count: number): string => `${((count / times.length) * 100).toFixed(1)}%`;
  const median = times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0;
  const over = mode === "sandbox" && stopped / times.length > SANDBOX_TARGET ? ", over the 5% target" : "";
  console.log(`${mode} mode, every answer "once": ${stopped} of ${times.length} ask (${percent(stopped)}${over})`);
  for (const [by, count] of [...causes].sort((a, b) => b[1] - a[1]))
    console.log(`  ${String(count).padStart(4)}  ${by}`);
  if (mode === "sandbox")
    console.log(`  asking before the command has run at all: ${percent(stopped - (causes.get(SECOND_ASK) ?? 0))}`);
  console.log(`  answering "for this session" where that is offered: ${unsettled} (${percent(unsettled)})`);
  console.log(`  median time to judge one: ${median.toFixed(2)} ms`);
  return unsettled / times.length;
}

if (existsSync(TRACES)) {
  const recordings = readdirSync(TRACES)
    .filter((file) => file.endsWith(".jsonl"))
    .map(commandsIn);
  if ((await measure("sandbox", recordings)) > SANDBOX_TARGET) process.exitCode = 1;
  await measure("ask", recordings);
} else console.log(`Skipped: there are no recorded sessions in ${TRACES}.`);
