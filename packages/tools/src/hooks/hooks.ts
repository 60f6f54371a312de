import {
  type AllowedCall,
  type Decision,
  type Effect,
  type Feature,
  type Gate,
  type GateRequest,
  type SessionContext,
  type ToolOutput,
  type TurnEnd,
  topOf,
  unaliased,
} from "@cambium/protocol";
import { watchEdit } from "./adopt.ts";
import type { HookOptions } from "./options.ts";
import { type HookRun, nameOf, type Occasion, runHook } from "./run-hook.ts";
import type { Hook } from "./settings.ts";

export interface Hooks {
  /** The same gate with the `before_tool` hooks ahead of it. They can refuse a call, and never allow one. */
  guard(gate: Gate): Gate;
  /** Runs the `after_tool` and `turn_end` hooks. */
  feature: Feature;
}

const NOTHING: Decision["bounds"] = { canRead: () => false, canWrite: () => false };

export function createHooks(options: HookOptions): Hooks {
  const { before_tool, after_tool, turn_end } = options.hooks;
  // `afterTurn` is given no signal, and an interrupt must end its hooks too.
  const signals = new WeakMap<SessionContext, AbortSignal>();

  function due(hooks: readonly Hook[], session: SessionContext, tool?: string): Hook[] {
    if (topOf(session).state.settings.dryRun ?? options.dryRun) return [];
    return hooks.filter(({ tools }) => !tools || tools.some((pattern) => matches(pattern, tool ?? "")));
  }

  async function refusal(request: GateRequest): Promise<Decision | undefined> {
    const { name: tool, call, effects, session, signal } = request;
    // A slash command is a person's, not the model's.
    if (call === undefined) return undefined;
    const file = fileOf(effects);
    const details = { tool, call, arguments: request.arguments, file: file ?? null };
    for (const hook of due(before_tool, session, tool)) {
      const run = await runHook(hook, { event: "before_tool", session, signal, details, file }, options);
      if (run.failure) return { verdict: "deny", by: `hook ${run.name}`, reason: report(run), bounds: NOTHING };
    }
    return undefined;
  }

  async function afterTool(allowed: AllowedCall, run: () => Promise<ToolOutput>): Promise<ToolOutput> {
    const { call, effects, context } = allowed;
    const { session, signal } = context;
    const output = await run();
    const hooks = due(after_tool, session, call.name);
    if (hooks.length === 0 || signal.aborted) return output;

    const file = fileOf(effects);
    const result = { ok: output.ok !== false, text: output.text };
    const details = { tool: call.name, call: call.label, arguments: call.arguments, file: file ?? null, result };
    const occasion: Occasion = { event: "after_tool", session, signal, details, file };
    const written = effects?.flatMap((effect) => (effect.kind === "write" ? [effect.path] : [])) ?? [];
    const adoptions = await Promise.all(written.map((path) => watchEdit(path, context)));
    const reports: string[] = [];
    for (const hook of hooks) {
      const ran = await runHook(hook, occasion, options).catch(
        (): HookRun => ({ name: nameOf(hook), output: "", failure: "was interrupted" }),
      );
      if (ran.failure || ran.output) reports.push(report(ran));
    }
    const changes: string[] = [];
    for (const adopt of adoptions) changes.push((await adopt()) ?? "");
    return { ...output, text: [output.text, ...changes, ...reports].filter(Boolean).join("\n\n") };
  }

  async function turnEnd({ status, text, reason, usage, refused }: TurnEnd, session: SessionContext): Promise<void> {
    if (session.info.kind !== "main" || status === "cancelled") return;
    const signal = signals.get(session);
    const details = { status, text, reason: reason ?? null, usage: { ...usage }, refused };
    for (const hook of due(turn_end, session)) {
      const run = await runHook(hook, { event: "turn_end", session, signal, details }, options).catch(() => undefined);
      if (run?.failure || run?.output)
        session.emit({ type: "notice", level: run.failure ? "warning" : "info", text: report(run) });
    }
  }

  /** A guard with a misspelt tool would never run, and nobody would know. */
  function checkNames(session: SessionContext): void {
    for (const hook of [...before_tool, ...after_tool]) {
      for (const pattern of hook.tools ?? []) {
        if (/^mcp__/i.test(pattern) || session.tools.some(({ name }) => matches(pattern, name))) continue;
        const text = `The hook "${nameOf(hook)}" is for "${pattern}", but there is no such tool. /tools lists them.`;
        session.emit({ type: "notice", level: "warning", text });
      }
    }
  }

  return {
    guard: (gate) => ({ ...gate, decide: async (request) => (await refusal(request)) ?? gate.decide(request) }),
    feature: {
      async beforeRequest({ session, signal }) {
        if (options.checkNames && !session.parent && !signals.has(session)) checkNames(session);
        signals.set(session, signal);
      },
      aroundCall: afterTool,
      afterTurn: turnEnd,
    },
  };
}

/** The schema admits no character that is special here but the star. */
function matches(pattern: string, tool: string): boolean {
  const source = pattern.replaceAll(".", "\\.").replace(/\*+/g, ".*");
  return unaliased(pattern) === tool || new RegExp(`^${source}$`, "i").test(tool);
}

function fileOf(effects: readonly Effect[] | undefined): string | undefined {
  const paths = effects?.filter((effect) => "path" in effect);
  return (paths?.find(({ kind }) => kind === "write") ?? paths?.[0])?.path;
}

function report({ name, output, failure = "says" }: HookRun): string {
  return `The hook "${name}" ${failure}${output ? `:\n${output}` : "."}`;
}
