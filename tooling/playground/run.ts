import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { CambiumError, type Entry, modelKey, randomId, type SessionEvent } from "@cambium/protocol";
import { type Environment, execute, type Finished, git, outputOf } from "./programs.ts";
import { RESULT_FILE, type RunResult } from "./result.ts";
import { startScripted } from "./scripted.ts";
import { plant, type Settings, type Task, verify } from "./task.ts";

/** The build of this working tree, whatever is installed. */
const CAMBIUM = [process.execPath, join(import.meta.dirname, "../../apps/cli/bin/cambium.js")];
const BAD_USAGE = 2;

export interface RunOptions {
  settings: Settings;
  /** Passed on to `cambium`. */
  flags: string[];
  /** In place of the configured model: one that applies the reference fix, or one that changes nothing. */
  scripted?: "fix" | "nothing" | undefined;
  timeoutMs: number;
}

/** Runs one task and keeps all that it did in a new folder. */
export async function runTask(task: Task, folder: string, options: RunOptions): Promise<RunResult> {
  if (existsSync(folder)) throw new CambiumError("config", `${folder} exists. Give another label, or remove it.`);
  // Away from this repository, so that the agent finds neither its instruction files nor the reference fix.
  const temporary = realpathSync(mkdtempSync(join(tmpdir(), "playground-")));
  try {
    const result = await runIn(temporary, task, folder, options);
    writeFileSync(join(folder, RESULT_FILE), `${JSON.stringify(result, null, 2)}\n`);
    return result;
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}

async function runIn(temporary: string, task: Task, folder: string, options: RunOptions): Promise<RunResult> {
  const [work, pristine, audit] = [join(temporary, task.name), join(folder, "pristine"), join(temporary, "audit")];
  await plant(task, work);
  await git(work, "init", "--quiet", "--template=", "--initial-branch=main");
  await git(work, "add", "--all");
  await git(work, "commit", "--quiet", "--message=Start");
  // The agent may commit, reset or reconfigure its own repository. The diff is taken from this one.
  const ours = `--git-dir=${join(temporary, "git")}`;
  cpSync(join(work, ".git"), join(temporary, "git"), { recursive: true });

  await using scripted = options.scripted && (await startScripted(task, work, options.scripted));
  const base = scripted ? scripted.env(join(temporary, "home")) : process.env;
  // A memory of its own, so that no run learns from another.
  const own = { "audit.enabled": "true", "audit.dir": audit, workspace_dir: join(temporary, "workspace") };
  const env = { ...base, ...variablesOf({ ...task.settings, ...options.settings, ...own }) };
  const key = `playground-${randomId(4)}`;
  const started = performance.now();
  const args = ["--session", key, "--output", "json", ...options.flags, "--prompt", task.prompt];
  const agent = await execute([...CAMBIUM, ...args], { cwd: work, env, timeoutMs: options.timeoutMs });
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  const end = linesOf<SessionEvent>(agent.stdout).findLast((event) => event.type === "result");
  // Every other run would fail in the same way, and none would say anything about the model.
  if (agent.code === BAD_USAGE) throw new CambiumError("config", end?.reason ?? agent.stderr.trim());

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const keep = (name: string, text: string): void => writeFileSync(join(folder, name), text);
  keep("output.jsonl", agent.stdout);
  keep("stderr.txt", agent.stderr);
  await plant(task, pristine);
  cpSync(work, join(folder, "work"), { recursive: true, verbatimSymlinks: true });
  await git(work, ours, "add", "--all");
  const changes = await git(work, ours, "status", "--short");
  keep("status.txt", changes);
  keep("diff.patch", await git(work, ours, "diff", "--cached", "--binary"));
  const { passed, output } = await verify(task, { pristine, work, copy: join(temporary, "verify") });
  keep("verify.txt", output);

  const config = options.flags.filter((flag) => flag.startsWith("--config="));
  const cambium = (...words: string[]): Promise<string> =>
    outputOf([...CAMBIUM, ...words, ...config], { cwd: temporary, env });
  const journal = await cambium("export", key, "--format=jsonl");
  keep("session.jsonl", journal);
  keep("session.html", await cambium("export", key, "--format=html"));
  const lines = linesOf<Entry & { session?: string }>(journal);
  const id = lines[0]?.id ?? "";
  // Any other folder is a job's, which `cambium trace` looks for inside the one that it is given.
  for (const name of existsSync(audit) ? readdirSync(audit) : [])
    cpSync(join(audit, name), join(folder, "trace", name === id ? "" : name), { recursive: true });
  // The run's folder has it all, and the user's list of sessions is no place for it.
  await cambium("sessions", "delete", key);

  return {
    run: basename(folder),
    task: task.name,
    settings: options.settings,
    scripted: options.scripted !== undefined,
    status: statusOf(agent, end?.status),
    ...(end?.reason && { reason: end.reason }),
    passed,
    changed_files: changes.split("\n").length - 1,
    seconds,
    ...behaviourOf(lines.filter(({ session }) => session === id)),
    input_tokens: end?.usage.input_tokens ?? null,
    cache_read_tokens: end?.usage.cache_read_tokens ?? null,
    output_tokens: end?.usage.output_tokens ?? null,
    cost_usd: end?.usage.cost_usd ?? null,
  };
}

function variablesOf(settings: Settings): Environment {
  const variable = (key: string): string => `CAMBIUM_${key.replaceAll(".", "__").toUpperCase()}`;
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [variable(key), value]));
}

/** A killed program's last line may be torn. */
function linesOf<Line>(text: string): Line[] {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

function statusOf({ timedOut }: Finished, reported: string | undefined): string {
  return timedOut ? "timeout" : (reported ?? "crashed");
}

type Behaviour = "model" | "steps" | "calls" | "failed_calls" | "refused_calls" | "edits" | "peak_tokens";

function behaviourOf(entries: readonly Entry[]): Pick<RunResult, Behaviour> {
  const replies = entries.filter((entry) => entry.type === "reply");
  const results = entries.filter((entry) => entry.type === "result");
  const sizes = replies.flatMap(({ usage }) => usage.input_tokens ?? []);
  const model = entries.find((entry) => entry.type === "settings")?.change.model;
  return {
    model: model ? modelKey(model) : "unknown",
    steps: replies.length,
    calls: results.length,
    failed_calls: results.filter(({ outcome }) => outcome === "error").length,
    refused_calls: results.filter(({ outcome }) => outcome === "refused").length,
    edits: entries
      .filter((entry) => entry.type === "edit")
      .map(({ reason, tokens }) => ({ reason, saved: tokens ? tokens.before - tokens.after : null })),
    peak_tokens: sizes.length > 0 ? Math.max(...sizes) : null,
  };
}
