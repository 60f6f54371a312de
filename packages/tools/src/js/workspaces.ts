import {
  CambiumError,
  type Effect,
  type Json,
  type SessionContext,
  type ToolContext,
  type ToolOutput,
} from "@cambium/protocol";
import type { JsOptions, SavedVariables } from "./settings.ts";
import type { Run, Workspace } from "./workspace.ts";

export interface RunInput {
  code: string;
  timeout?: number;
  fresh?: boolean;
}

/** The workspaces of a session and of its children: one each, started when first used. */
export interface Workspaces {
  effectOf(code: string, fresh?: boolean): Effect;
  run(input: RunInput, context: ToolContext): Promise<ToolOutput>;
  /** Tells the model what it cannot know: that its variables are gone, or what an embedder shares. */
  introduce(session: SessionContext): Promise<void>;
  save(session: SessionContext): Promise<SavedVariables | undefined>;
  close(session: SessionContext): Promise<void>;
}

interface Live {
  workspace: Workspace;
  /** The directory and the sandbox that it was started in. */
  place: string;
}

/** True while the conversation refers to variables. It outlives the process, which the variables do not. */
const IN_USE = "js_workspace";
const SHARED = "js_shared_objects";

export function createWorkspaces(options: JsOptions): Workspaces {
  const { settings, objects } = options;
  const inProcess = (settings.run_js_mode ?? (objects ? "in_process" : "worker")) === "in_process";
  if (objects && !inProcess) {
    throw new CambiumError("config", 'Objects cannot be shared with a worker. Set run_js_mode to "in_process".');
  }
  const live = new Map<string, Live>();
  const queues = new Map<string, Promise<unknown>>();
  /** They wait for the first call, since only a call that has passed the gate may start a workspace. */
  let carried = options.variables?.initial;

  async function start({ cwd, exec }: ToolContext, local: boolean): Promise<Workspace> {
    return local
      ? (await import("./in-process.ts")).startInProcess(cwd, options)
      : (await import("./child-process.ts")).startChildProcess(cwd, settings, exec);
  }

  async function close({ info }: SessionContext): Promise<void> {
    const held = live.get(info.id);
    live.delete(info.id);
    queues.delete(info.id);
    await held?.workspace.close();
  }

  /** The session's workspace, and a warning when it had to be replaced. */
  async function open(context: ToolContext): Promise<{ workspace: Workspace; warning?: string }> {
    const { session, cwd, exec } = context;
    const place = JSON.stringify([cwd, inProcess || exec.sandbox]);
    const held = live.get(session.info.id);
    const lost = held && (held.workspace.lost ?? (held.place !== place && "its sandbox or directory changed"));
    if (held && !lost) return held;
    await held?.workspace.close();
    const workspace = await start(context, inProcess);
    live.set(session.info.id, { workspace, place });
    if (carried && !session.parent) {
      const variables = carried;
      carried = undefined;
      await (await import("./carried.ts")).restore(workspace, variables);
    }
    return {
      workspace,
      ...(lost && { warning: `The workspace was restarted because ${lost}. Earlier variables are gone.` }),
    };
  }

  async function runNow({ code, timeout, fresh }: RunInput, context: ToolContext): Promise<ToolOutput> {
    const { session, call, cap, signal } = context;
    signal.throwIfAborted();
    const seconds = deadline(options, timeout, inProcess && !fresh);
    const { workspace, warning } = fresh ? { workspace: await start(context, false) } : await open(context);
    try {
      const onOutput = (text: string): void => session.emit({ type: "progress", call, text });
      const cell = { code, label: call, room: cap.max_chars, lasting: !fresh };
      const run = await workspace.run(cell, { seconds, signal, onOutput });
      const inUse = !workspace.lost;
      if (!fresh && !inUse) live.delete(session.info.id);
      if (!fresh && session.state.facts[IN_USE] !== inUse)
        await session.append([{ type: "fact", kind: IN_USE, data: inUse }]);
      const parts = [warning, run.output.trimEnd(), whyStopped(run, seconds, timeout), run.text];
      return { text: parts.filter(Boolean).join("\n"), ok: run.ok };
    } finally {
      if (fresh) await workspace.close();
    }
  }

  return {
    effectOf: (source, fresh) => ({
      kind: "code",
      language: "javascript",
      source,
      ...(inProcess && !fresh && { inProcess }),
    }),
    run(input, context) {
      // The loop makes one such call at a time, but a server's clients need not.
      const { id } = context.session.info;
      const result = (queues.get(id) ?? Promise.resolve()).then(() => runNow(input, context));
      queues.set(
        id,
        result.catch(() => undefined),
      );
      return result;
    },
    async introduce(session) {
      const { facts } = session.state;
      if (facts[IN_USE] === true && !live.has(session.info.id) && !carried) {
        await tell(
          session,
          "The run_js workspace did not survive the restart: its variables and handles are gone.",
          IN_USE,
          false,
        );
      }
      if (!objects || !settings.workspace.enabled || !settings.workspace.scan_globalenv) return;
      const names = Object.keys(objects).join();
      if (names === (facts[SHARED] ?? "") || !session.tools.some(({ name }) => name === "run_js")) return;
      const { describeVariables } = await import("./runtime/summary.ts");
      const listing = describeVariables(Object.keys(objects), (name) => objects[name], settings.workspace);
      await tell(session, `The host program shares these variables with run_js:\n${listing}`, SHARED, names);
    },
    async save({ info }) {
      const workspace = live.get(info.id)?.workspace;
      return workspace && !workspace.lost ? (await import("./carried.ts")).save(workspace) : carried;
    },
    close,
  };
}

/** Appended directly, because `session.note` would reach the model only after the request that is about to go. */
async function tell(session: SessionContext, text: string, kind: string, data: Json): Promise<void> {
  await session.append([
    { type: "note", label: session.nextLabel("n"), text },
    { type: "fact", kind, data },
  ]);
}

function deadline({ settings, timeoutCap }: JsOptions, wanted: number | undefined, local: boolean): number | undefined {
  const cap = typeof timeoutCap === "function" ? timeoutCap() : (timeoutCap ?? Number.POSITIVE_INFINITY);
  if (typeof cap !== "number" || Number.isNaN(cap)) {
    throw new CambiumError("config", `Nothing ran: the host's timeoutCap gave ${cap}, not a number of seconds.`);
  }
  if (cap <= 0) throw new CambiumError("failed", "Nothing ran: the host has no time left for this call.");
  if (!local) return Math.min(wanted ?? settings.skill_timeout, settings.skill_timeout_max, cap);
  if (wanted === undefined) return undefined;
  throw new CambiumError(
    "failed",
    "A timeout cannot be enforced in the host's process. Leave it out, or add fresh: true.",
  );
}

function whyStopped({ stopped }: Run, seconds = 0, wanted = 0): string | undefined {
  if (stopped !== "deadline") return stopped && "Interrupted.";
  return `Timed out after ${Number(seconds.toFixed(2))} s${wanted > seconds ? ", the most that is allowed" : ""}.`;
}
