import { CambiumError, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { counted } from "../agents/wording.ts";
import { type Limits, type Order, type Report, type Starter, type Subagent, startSubagent } from "./subagent.ts";

/** One conversation's subagents, at every depth. */
export interface Team {
  readonly members: ReadonlyMap<string, Subagent>;
  /** For a model's call: waits for room, has a subagent do the task, and ends it. */
  serve(order: Order, context: ToolContext): Promise<ToolOutput>;
  /** For a person: the subagent stays for further questions. */
  start(order: Order, starter: Starter): Promise<{ agent: Subagent; report: Promise<Report> }>;
  ask(agent: Subagent, prompt: string, signal: AbortSignal): Promise<Report>;
  kill(agent: Subagent): Promise<void>;
}

export function createTeam(limits: Limits): Team {
  const members = new Map<string, Subagent>();
  const waiting = new Set<() => void>();
  let working = 0;
  let started = 0;

  async function until(ready: () => boolean, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (!ready()) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = (): void => resolve();
      waiting.add(wake);
      signal.addEventListener("abort", wake);
      await promise;
      waiting.delete(wake);
      signal.removeEventListener("abort", wake);
      signal.throwIfAborted();
    }
  }

  function takePlace(): boolean {
    if (working >= limits.max_concurrent) return false;
    working += 1;
    return true;
  }

  function demandPlace(): void {
    if (takePlace()) return;
    const limit = `${counted(limits.max_concurrent, "subagent")} at once (subagents.max_concurrent)`;
    throw new CambiumError("failed", `The limit of ${limit} is reached. Try again when one has finished.`);
  }

  function leavePlace(): void {
    working -= 1;
    for (const wake of waiting) wake();
  }

  async function enlist(order: Order, starter: Starter): Promise<Subagent> {
    try {
      const agent = await startSubagent(`a${++started}`, order, starter, limits);
      members.set(agent.id, agent);
      return agent;
    } catch (error) {
      leavePlace();
      throw error;
    }
  }

  async function kill(agent: Subagent): Promise<void> {
    members.delete(agent.id);
    await agent.kill();
  }

  async function work(agent: Subagent, prompt: string, signal?: AbortSignal): Promise<Report> {
    const report = await agent.run(prompt, signal).finally(leavePlace);
    if (report.outcome === "timed out") await kill(agent);
    return report;
  }

  return {
    members,
    kill,
    async serve(order, { session, origin, call, signal }) {
      // A subagent holds a place itself, so subagents that waited for places could wait for each other.
      if (session.parent) demandPlace();
      else await until(takePlace, signal);
      const agent = await enlist(order, { session, origin, call });
      const { ok, outcome, text } = await work(agent, order.task, signal).finally(() => kill(agent));
      const summary = `${agent.id} ${outcome}, after ${counted(agent.progress.calls, "call")}`;
      return { text, ok, display: { summary } };
    },
    async start(order, starter) {
      demandPlace();
      const agent = await enlist(order, starter);
      return { agent, report: work(agent, order.task) };
    },
    async ask(agent, prompt, signal) {
      await until(() => agent.progress.state !== "working", signal);
      demandPlace();
      return work(agent, prompt, signal);
    },
  };
}
