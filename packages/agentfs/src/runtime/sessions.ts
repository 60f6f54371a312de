import { existsSync } from "node:fs";
import { createSequence, type Followed, hasCode } from "@cambium/protocol";
import { currentSession } from "../agents/controls.ts";
import { readValue, writeFile } from "../tree/files.ts";
import { agentPaths, sessionDir, type Tree } from "../tree/layout.ts";
import { type AgentPort, type Conversation, openConversation } from "./conversation.ts";
import { type Frame, FrameError } from "./frames.ts";
import { checkPlacement, type Placement, readPlacement, writePlacement } from "./placement.ts";

/** Each open session has a journal connection and perhaps MCP servers. Past this many, the idlest is closed. */
const MAX_OPEN = 16;

export interface SessionsOptions {
  tree: Tree;
  agent: string;
  /** For a session that was never started with one of its own. */
  placement: Placement;
  /**
   * Reads the control files and checks them. `basis` stands for whatever is fixed while a session is open, such as
   * its mounts and its model, so a change of it has the session opened anew.
   */
  prepare(session: string, placement: Placement): { basis: string; open(): Promise<AgentPort> };
  onOpen?(session: string): Promise<void>;
  onItem?(session: string, item: Followed, frames: readonly Frame[]): void;
}

/** The sessions that one process holds open for an agent. */
export interface Sessions {
  readonly agent: string;
  /** The session that a request means. */
  named(session: string | undefined): string;
  /** Opens a session, or catches up with its control files if it is idle. Calls take their turns, and so does `use`. */
  with<T>(session: string, use: (conversation: Conversation) => Promise<T>, cwd?: string): Promise<T>;
  /** Opens a session that has been used before. */
  known(session: string): Promise<Conversation>;
  /** Resolves once the requests made so far have reached their sessions. */
  settled(): Promise<unknown>;
  /** Gives a session a placement that lasts. */
  start(session: string, placement: Placement): Promise<void>;
  makeCurrent(session: string): void;
  /** Tells of all that happens in a session until `signal` aborts, also when it is opened anew meanwhile. */
  listen(session: string, signal: AbortSignal, listener: (item: Followed) => void): void;
  readonly open: ReadonlyMap<string, Conversation>;
  close(): Promise<void>;
}

export function createSessions(options: SessionsOptions): Sessions {
  const { tree, agent } = options;
  const open = new Map<string, Conversation>();
  const bases = new Map<string, string>();
  const listeners = new Map<(item: Followed) => void, string>();
  const queue = createSequence();
  let closing = false;

  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    return queue.run(() => {
      if (closing) throw new FrameError("ESHUTDOWN", `The agent ${agent} is stopping.`);
      return work();
    });
  }

  async function makeRoom(): Promise<void> {
    const lastUsed = ({ state }: Conversation): number => state.lastReply?.at ?? 0;
    for (const [name, conversation] of [...open].sort(([, a], [, b]) => lastUsed(a) - lastUsed(b))) {
      if (open.size < MAX_OPEN) return;
      if (!conversation.closed && (await conversation.isBusy())) continue;
      open.delete(name);
      await conversation.close();
    }
  }

  async function ensure(session: string, placement: Placement, insist: boolean): Promise<Conversation> {
    const directory = sessionDir(tree, agent, session);
    const prepared = options.prepare(session, placement);
    const before = open.get(session);
    if (before && !before.closed) {
      if (bases.get(session) === prepared.basis) return before;
      if (await before.isBusy()) {
        if (!insist) return before;
        throw new FrameError(
          "EBUSY",
          `The session ${session} cannot move while it runs. Wait for it, or cancel the run.`,
        );
      }
      await before.close();
    }
    open.delete(session);
    await makeRoom();
    const port = await prepared.open().catch((error: unknown) => {
      if (!hasCode(error, "session_busy")) throw error;
      throw new FrameError(
        "EBUSY",
        `Another process has the session ${session} of ${agent} open. Wait for it, or name another session.`,
      );
    });
    try {
      const conversation = await openConversation(port, { session, directory }, (item, frames) => {
        options.onItem?.(session, item, frames);
        for (const [listener, name] of listeners) if (name === session) listener(item);
      });
      await options.onOpen?.(session);
      open.set(session, conversation);
      bases.set(session, prepared.basis);
      return conversation;
    } catch (error) {
      await port.close();
      throw error;
    }
  }

  function makeCurrent(session: string): void {
    const { current } = agentPaths(tree, agent);
    if (readValue(current) !== session) writeFile(current, `${session}\n`);
  }

  const sessions: Sessions = {
    agent,
    settled: queue.settled,
    async known(session) {
      await queue.settled();
      if (!existsSync(sessionDir(tree, agent, session)))
        throw new FrameError("ENOENT", `The agent ${agent} has no session ${session}.`);
      const ready = open.get(session);
      return ready && !ready.closed ? ready : sessions.with(session, async (conversation) => conversation);
    },
    open,
    makeCurrent,
    listen(session, signal, listener) {
      signal.throwIfAborted();
      listeners.set(listener, session);
      signal.addEventListener("abort", () => listeners.delete(listener));
    },
    named: (session) => session ?? currentSession(tree, agent),
    with: (session, use, cwd) =>
      inTurn(async () => {
        const usual = readPlacement(sessionDir(tree, agent, session)) ?? options.placement;
        const placement = cwd === undefined ? usual : checkPlacement({ ...usual, cwd });
        return use(await ensure(session, placement, cwd !== undefined));
      }),
    start: (session, wanted) =>
      inTurn(async () => {
        const placement = checkPlacement(wanted);
        await ensure(session, placement, true);
        writePlacement(sessionDir(tree, agent, session), placement);
        makeCurrent(session);
      }),
    async close() {
      closing = true;
      await queue.settled();
      await Promise.all([...open.values()].map((conversation) => conversation.close()));
    },
  };
  return sessions;
}
