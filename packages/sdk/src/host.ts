import type { Commands } from "@cambium/commands";
import { isImmediate, type OwnedSession, openSession, type Runtime, requirePrice } from "@cambium/core";
import type { Command, Gate, ModelRef, SessionInfo, Tool } from "@cambium/protocol";
import { featuresOf } from "./features.ts";
import { settingsOnResume } from "./moving.ts";
import { type HostOptions, type Services, startServices } from "./services.ts";
import type { Surroundings } from "./surroundings.ts";
import { findTarget, type Target } from "./target.ts";
import { checkToolFilter, selectTools, unmatchedIn } from "./tool-filter.ts";
import { commandsOf } from "./wiring/commands.ts";
import { files } from "./wiring/files.ts";
import { gateOf } from "./wiring/hooks.ts";
import { jobsOf } from "./wiring/jobs.ts";
import { mcpOf } from "./wiring/mcp.ts";

export interface OpenOptions extends Target {
  /** Leaves a missing key to the first request, for a session that is opened only to run a command. */
  unchecked?: boolean;
  /** Keeps the session's own directory and model, as when a door moves from one session to another. */
  asSaved?: boolean;
}

/** Cambium wired together: what a door needs to open sessions. */
export interface Host extends Services {
  /** Reading this looks for Markdown commands, so keep it off the way to the first prompt. */
  readonly commands: readonly Command[];
  /** What its sessions ask: the policy's gate, behind the hooks and the guard. */
  readonly gate: Gate;
  /** Owns a session. Follow it, then call its `start`. */
  open(options?: OpenOptions): Promise<OwnedSession>;
  /** Owns a session and leaves its settings alone. */
  own(session: SessionInfo): Promise<OwnedSession>;
  /** The names in a filter of tools that select nothing here. */
  unmatchedIn(filter: readonly string[]): string[];
  /** Whether a command runs at once even during a turn. */
  isImmediate(line: string): boolean;
  /** Closes every session that is still open. */
  close(): Promise<void>;
}

export async function createHost(surroundings: Surroundings, options: HostOptions = {}): Promise<Host> {
  const services = await startServices(surroundings, options);
  const { journal, cwd, budget } = services;
  const sessions = new Set<OwnedSession>();

  async function close(): Promise<void> {
    // First, so that each conversation can still record how its jobs ended.
    await jobsOf(services)?.close();
    await Promise.all([...sessions].map((session) => session.close()));
    await mcpOf(services)?.close();
    await services.runner.close();
    if (!options.journal && !options.homeJournal) await journal.close();
  }

  const { runtime, commands } = await runtimeOf(services).catch(async (error: unknown) => {
    await close();
    throw error;
  });

  async function chooseModel(saved: ModelRef | undefined, { unchecked, asSaved }: OpenOptions): Promise<ModelRef> {
    const model = await services.access.select({ flags: asSaved && saved ? {} : options.model, saved });
    if (!unchecked) requirePrice(runtime.settings, model, await services.provider.describe(model));
    return model;
  }

  async function own(info: SessionInfo): Promise<OwnedSession> {
    const session = await openSession(runtime, info, {
      budget: options.budgetOf?.(info) ?? budget,
      budgetOf: (origin) => options.budgetOf?.(info, origin),
    });
    const closeSession = session.close;
    sessions.add(session);
    jobsOf(services)?.opened(session.context);
    session.close = (how) => closeSession(how).finally(() => sessions.delete(session));
    return session;
  }

  async function open(target: OpenOptions = {}): Promise<OwnedSession> {
    const found = await findTarget(journal, cwd, target);
    // Chosen first, so that a run that cannot start leaves no empty session behind.
    const fresh = found ? undefined : await chooseModel(undefined, target);
    const wanted = found ? { cwd, from: found.head ?? undefined } : { cwd, key: target.key };
    const session = await own(found && !target.fork ? found : await journal.create(wanted));
    try {
      const { head, settings } = session.context.state;
      const model = fresh ?? (await chooseModel(head ? settings.model : undefined, target));
      await session.configure({ model, ...(head ? !target.asSaved && settingsOnResume(services, settings) : { cwd }) });
      return session;
    } catch (error) {
      await session.close();
      throw error;
    }
  }

  return {
    ...services,
    gate: runtime.gate,
    open,
    own,
    unmatchedIn: (filter) => unmatchedIn(runtime.features ?? [], filter),
    isImmediate: (line) => isImmediate(runtime, { line }),
    close,
    get commands() {
      return commands.list;
    },
  };
}

async function runtimeOf(services: Services): Promise<{ runtime: Runtime; commands: Commands }> {
  const { journal, provider, runner, options } = services;
  const config = services.config.values;
  const features = await featuresOf(services);
  const commands = commandsOf(services, features);
  checkToolFilter(features, config.tools);
  const gate = await gateOf(services);
  const adapted = new WeakMap<Tool, Tool>();
  function adapt(tool: Tool): Tool {
    const known = adapted.get(tool) ?? options.adapt?.(tool) ?? tool;
    adapted.set(tool, known);
    return known;
  }
  const runtime: Runtime = {
    journal,
    provider,
    gate: options.guard?.(gate) ?? gate,
    settings: config,
    defaultMaxTurns: options.defaultMaxTurns,
    system: services.instructions.system,
    tools: () => selectTools(features, config.tools).map(adapt),
    ports: (scope) => ({ files: files(scope), exec: runner.exec(scope) }),
    directoryOf: options.directoryOf,
    view: options.view,
    features,
    commands: commands.resolve,
    // `chat()` turns these on while it is open.
    get canAsk() {
      return options.canAsk;
    },
    get streaming() {
      return options.streaming;
    },
    onAttempt: options.onAttempt,
    onChunk: options.onChunk,
    observe: services.audit.observe,
  };
  return { runtime, commands };
}
