import {
  CambiumError,
  type ChildOptions,
  type ChildSession,
  type Decision,
  exchange,
  type Gate,
  type Origin,
  randomId,
  type SessionContext,
  type SessionInfo,
  type Tool,
} from "@cambium/protocol";
import type { Runtime } from "./runtime.ts";
import type { OwnedSession } from "./session.ts";

export interface Children {
  spawn(parent: SessionContext, options: ChildOptions): Promise<ChildSession>;
  interrupt(): void;
  close(): Promise<void>;
}

type Open = (runtime: Runtime, info: SessionInfo, origin: Origin | undefined) => Promise<OwnedSession>;

/** A session's children: the same loop with less authority. */
export function createChildren(runtime: Runtime, open: Open): Children {
  const live = new Map<OwnedSession, { child: ChildSession; detached: boolean }>();
  return {
    async spawn(parent, options) {
      const narrowed = narrow(runtime, parent, options);
      const { settings, turn } = parent.state;
      const link = { session: parent.info.id, call: options.call ?? null };
      const session = await open(
        narrowed,
        await runtime.journal.create({ kind: options.kind, cwd: settings.cwd, parent: link }),
        options.origin,
      );
      // Effort and output budget were chosen for the parent's model, and may not suit another.
      const inherited = options.model ? { cwd: settings.cwd, model: options.model } : settings;
      await session.configure({
        ...inherited,
        ...(options.effort && { effort: options.effort }),
        ...(options.thinking && { thinking: options.thinking }),
      });
      await session.start();
      const origin: Origin = options.origin ??
        turn?.origin ?? { door: "runtime", sender: parent.info.id, role: "agent" };
      const child = childPort(session, parent, origin, () => live.delete(session));
      live.set(session, { child, detached: options.detached ?? false });
      return child;
    },
    interrupt() {
      for (const [session, { detached }] of live) if (!detached) session.interrupt();
    },
    async close() {
      await Promise.all([...live.values()].map(({ child }) => child.close()));
    },
  };
}

function childPort(session: OwnedSession, parent: SessionContext, origin: Origin, onClosed: () => void): ChildSession {
  const runs = new Set<Promise<unknown>>();

  const run: ChildSession["run"] = async (prompt, signal) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", session.interrupt);
    try {
      const message = {
        type: "message" as const,
        key: randomId(),
        origin,
        content: [{ type: "text" as const, text: prompt }],
      };
      // An abort that comes before the turn has started would find nothing to stop.
      const end = await exchange(
        session,
        session.cursor,
        message,
        (item) => item.type === "turn_start" && signal?.aborted && session.interrupt(),
      );
      if (end.type !== "turn_end") throw new CambiumError("failed", "A message ended as a command.");
      await parent.append([{ type: "spend", cause: `${session.context.info.kind} ${session.id}`, usage: end.usage }]);
      return end;
    } finally {
      signal?.removeEventListener("abort", session.interrupt);
    }
  };

  return {
    id: session.id,
    context: session.context,
    submit: session.submit,
    follow: session.follow,
    run(prompt, signal) {
      const running = run(prompt, signal).finally(() => runs.delete(running));
      runs.add(running);
      return running;
    },
    async close() {
      await session.close();
      // What it spent has to reach the parent's journal before that closes.
      await Promise.allSettled(runs);
      onClosed();
    },
  };
}

function narrow(runtime: Runtime, parent: SessionContext, options: ChildOptions): Runtime {
  // A detached child is no part of the turn, and so not under its director.
  const held = options.detached ? parent.standingTools : parent.tools;
  const tools = [...(options.tools?.map((name) => inheritedTool(held, name)) ?? held), ...(options.ownTools ?? [])];
  const { system, maxTurns } = options;
  return {
    ...runtime,
    system: system === undefined ? runtime.system : () => system,
    tools: () => tools,
    features: options.features ?? runtime.features,
    gate: options.gate ? tighten(runtime.gate, options.gate) : runtime.gate,
    settings: { ...runtime.settings, max_turns: maxTurns ?? runtime.settings.max_turns },
    fixedMaxTurns: maxTurns !== undefined || runtime.fixedMaxTurns,
    commands: undefined,
    director: options.director,
    canAsk: false,
    streaming: false,
  };
}

function inheritedTool(held: readonly Tool[], name: string): Tool {
  const tool = held.find((candidate) => candidate.name === name);
  if (!tool)
    throw new CambiumError("config", `A child cannot have the tool "${name}", since its parent does not have it.`);
  return tool;
}

const STRICTNESS: Record<Decision["verdict"], number> = { allow: 0, ask: 1, deny: 2 };

/** The child's own gate goes first, so a call that it refuses never costs the parent's a monitor's ruling. */
function tighten(outer: Gate, inner: Pick<Gate, "decide">): Gate {
  return {
    async decide(request) {
      const own = await inner.decide(request);
      if (own.verdict === "deny") return own;
      const inherited = await outer.decide(request);
      const bounds: Decision["bounds"] = {
        canRead: (path) => own.bounds.canRead(path) && inherited.bounds.canRead(path),
        canWrite: (path) => own.bounds.canWrite(path) && inherited.bounds.canWrite(path),
        sandbox: inherited.bounds.sandbox ?? own.bounds.sandbox,
      };
      return { ...(STRICTNESS[own.verdict] > STRICTNESS[inherited.verdict] ? own : inherited), bounds };
    },
  };
}
