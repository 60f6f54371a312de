import {
  CambiumError,
  type Cursor,
  type Entry,
  type EntryType,
  type Origin,
  randomId,
  type Session,
  type SessionContext,
  type SessionInfo,
  type SessionSettings,
} from "@cambium/protocol";
import { type Budget, createBudget } from "./budget.ts";
import { createChildren } from "./children.ts";
import { type Inbox, serveInbox } from "./inbox.ts";
import { openLog } from "./log.ts";
import { observed } from "./observed.ts";
import type { Runtime, Work } from "./runtime.ts";
import { abandonTurn, noteOf } from "./turn.ts";

/** A session that this process owns and runs. */
export interface OwnedSession extends Session {
  readonly context: SessionContext;
  /** The latest entry's cursor: follow from here to see only what is new. */
  readonly cursor: Cursor;
  /**
   * Starts acting on the inbox. A turn that a crash left open is continued if `continueTurn` is set, and otherwise
   * closed. Either way, a call that had started is reported as unknown and is not run again.
   */
  start(options?: { continueTurn?: boolean }): Promise<void>;
  /** Changes settings, journalling only what differs. A new session needs its model and directory before it starts. */
  configure(settings: Partial<SessionSettings>): Promise<void>;
  /** Stops the running turn or command and every child's, without needing the journal to be writable. */
  interrupt(): void;
  /** Resolves once all input so far has been dealt with. */
  idle(): Promise<void>;
  /** Ends a running turn as cancelled, or with `suspend` leaves it for `continueTurn`. */
  close(options?: { suspend?: boolean }): Promise<void>;
}

export interface OpenOptions {
  /** To share a run's limits between sessions. */
  budget?: Budget;
  /** The limits of a child that works for someone in particular, who need not be the sender of the running turn. */
  budgetOf?(origin: Origin): Budget | undefined;
  parent?: SessionContext;
}

/** Takes ownership of a session and reads its state. Rejects with `session_busy` while it has another owner. */
export async function openSession(
  runtime: Runtime,
  info: SessionInfo,
  options: OpenOptions = {},
): Promise<OwnedSession> {
  const { budget = createBudget(runtime.settings), parent } = options;
  const log = await openLog(runtime.journal, info.id);
  const children = createChildren(runtime, (childRuntime, child, origin) =>
    openSession(childRuntime, child, { budget: (origin && options.budgetOf?.(origin)) ?? budget, parent: context }),
  );
  const stage = { director: runtime.director };
  const context = createContext(
    runtime,
    { log, stage },
    { info, parent, spawn: (child) => children.spawn(context, child) },
  );
  const observer = runtime.observe?.(context);
  if (observer) log.feed.listen((item) => "cursor" in item && observer.entry(item));
  let inbox: Inbox | undefined;
  let closed: Promise<void> | undefined;

  async function close(suspend: boolean): Promise<void> {
    await inbox?.close(suspend);
    await children.close();
    await Promise.allSettled((runtime.features ?? []).map(async (feature) => feature.close?.(context)));
    await observer?.close();
    await log.close();
  }

  return {
    id: info.id,
    context,
    get cursor() {
      return log.cursor;
    },
    async start({ continueTurn = false } = {}) {
      if (log.state.turn && !continueTurn) await abandonTurn({ log });
      const watched = observer ? observed(runtime, observer) : runtime;
      inbox = serveInbox({ runtime: watched, budget, log, stage, session: context }, children.interrupt);
      inbox.continueTurn();
      inbox.wake();
    },
    async configure(settings) {
      const current: Record<string, unknown> = { ...log.state.settings };
      const changes = Object.entries(settings).filter(
        ([name, value]) => value !== undefined && JSON.stringify(value) !== JSON.stringify(current[name]),
      );
      if (changes.length === 0) return;
      const change: Partial<SessionSettings> = Object.fromEntries(changes);
      const moved = change.cwd !== undefined && log.state.messages.length > 0;
      const notes = moved
        ? [noteOf({ log }, `The project directory is now ${runtime.view?.show(change.cwd ?? "") ?? change.cwd}.`)]
        : [];
      await log.append([{ type: "settings", change }, ...notes]);
    },
    async submit(submission) {
      if (closed) throw new CambiumError("session_closed", "The session is closed. Open it again to go on.");
      const added = await runtime.journal.submit(info.id, submission);
      inbox?.wake();
      return added;
    },
    follow: log.feed.follow,
    interrupt: () => inbox?.interrupt(),
    idle: async () => inbox?.idle(),
    close({ suspend = false } = {}) {
      closed ??= close(suspend);
      return closed;
    },
  };
}

function createContext(
  runtime: Runtime,
  { log, stage }: Pick<Work, "log" | "stage">,
  own: Pick<SessionContext, "info" | "parent" | "spawn">,
): SessionContext {
  const { journal, provider } = runtime;
  return {
    ...own,
    journal,
    get state() {
      return log.state;
    },
    get tools() {
      return this.standingTools.filter((tool) => stage.director?.offers?.(tool) ?? true);
    },
    get standingTools() {
      return runtime
        .tools()
        .filter((tool) => tool.offered?.(this) ?? true)
        .filter((tool) => runtime.features?.every((feature) => feature.offers?.(tool, this) ?? true) ?? true);
    },
    describeModel: (model) => provider.describe(model ?? log.state.settings.model),
    append: log.append,
    nextLabel: log.nextLabel,
    emit: log.feed.publish,
    async note(text) {
      await journal.submit(own.info.id, {
        type: "note",
        text,
        key: randomId(),
        origin: { door: "runtime", sender: "cambium", role: "agent" },
      });
    },
    async *history<T extends EntryType>(types?: readonly T[]): AsyncIterable<Entry<T>> {
      if (log.state.head) yield* journal.branch(log.state.head, types);
    },
    async rewind(to, carried) {
      if (log.state.turn)
        throw new CambiumError("failed", "A session cannot be rewound during a turn. Interrupt the turn first.");
      await log.rewind(to, carried);
    },
  };
}
