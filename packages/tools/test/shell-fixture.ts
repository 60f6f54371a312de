import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Bounds, Effect, Fact, Json, SessionContext, ToolContext, ToolOutput, Transient } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { onTestFinished } from "vitest";
import { createRunner, type Runner, type ShellSettings, shellFeature } from "../src/shell/index.ts";

export const OPEN: Bounds = { canRead: () => true, canWrite: () => true };

export interface Shell {
  project: string;
  runner: Runner;
  settings: { cwd: string };
  notes: string[];
  events: Transient[];
  bash(input: string | object, signal?: AbortSignal): Promise<ToolOutput>;
  background(input: object): Promise<ToolOutput>;
  effects(input: object): readonly Effect[] | undefined;
  close(): Promise<void>;
}

interface Options {
  limits?: Partial<ShellSettings["shell"]>;
  env?: Record<string, string>;
  hiddenVariables?: () => string[];
  bounds?: Bounds;
}

/** The real tools and runner, in a session that only records what it is told. */
export function openShell({ limits, env, hiddenVariables, bounds = OPEN }: Options = {}): Shell {
  const project = mkdtempSync(join(tmpdir(), "project-"));
  const runner = createRunner({ env: { ...process.env, ...env }, hiddenVariables });
  const shell = { background_after: 120, max_timeout: 3600, ...limits };
  const { tools = [], close } = shellFeature({ settings: { shell }, spillDirectory: runner.scratch });
  const [notes, events] = [[] as string[], [] as Transient[]];
  const state = { settings: { cwd: project }, facts: {} as Record<string, Json> };
  const session = {
    info: { id: "session" },
    state,
    tools,
    emit: (event: Transient) => events.push(event),
    note: async (text: string) => notes.push(text),
    append: async ([fact]: [Fact]) => Object.assign(state.facts, { [fact.kind]: fact.data }),
  } as unknown as SessionContext;
  let calls = 0;

  function call(name: string, input: object, signal = new AbortController().signal): Promise<ToolOutput> {
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new Error(`There is no tool ${name}.`);
    const { cwd } = state.settings;
    const context = { session, cwd, signal, call: `r${++calls}`, exec: runner.exec({ cwd, bounds }) };
    return tool.run(tool.input.parse(input), context as unknown as ToolContext);
  }
  onTestFinished(async () => {
    await close?.(session);
    await runner.close();
  });
  return {
    project,
    runner,
    settings: state.settings,
    notes,
    events,
    bash: (input, signal) => call("bash", typeof input === "string" ? { command: input } : input, signal),
    background: (input) => call("background", input),
    effects: (input) => tools[0]?.effects?.(input, session),
    close: async () => close?.(session),
  };
}

/** Every way in which a child slips out of its parent's process group or environment. Each writes down its id. */
const ESCAPES = ["", "setsid", "timeout 300", "env -i", "env -i setsid"];
const SLEEPER = "/bin/sh -c 'echo $$ >> pids; exec sleep 300'";
export const FAMILY = `${ESCAPES.map((way) => `${way} ${SLEEPER} &`).join(" ")} (setsid ${SLEEPER} &); echo started; wait`;

export async function pidsIn(project: string, count = ESCAPES.length + 1): Promise<number[]> {
  const file = join(project, "pids");
  const read = (): number[] =>
    existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1).map(Number) : [];
  await waitFor(() => read().length >= count);
  return read();
}

export function running(pids: readonly number[]): string[] {
  const table = execFileSync("ps", ["-axo", "pid=,stat="], { encoding: "utf8" }).trim().split("\n");
  return table.filter((line) => pids.includes(Number.parseInt(line, 10)) && !line.includes("Z"));
}
