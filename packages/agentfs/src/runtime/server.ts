import { existsSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { logEvent, type Status, writeState } from "../agents/state.ts";
import { writeFile } from "../tree/files.ts";
import { agentPaths, type Environment } from "../tree/layout.ts";
import { serveConnection } from "./connection.ts";
import { createSessions, type SessionsOptions } from "./sessions.ts";
import { type Listener, listenAt, terminalSocket } from "./socket.ts";
import { createTerminal, type Terminal } from "./terminal.ts";

export interface ServerOptions extends Omit<SessionsOptions, "onOpen" | "onItem"> {
  /** The session to start with. */
  session: string;
  env: Environment;
  mask(text: string): string;
}

export interface ServedAgent {
  /** Resolves if its socket or its controls are removed, after which nobody could reach it or stop it. */
  orphaned: Promise<void>;
  stop(): Promise<void>;
}

/** Runs an agent in this process, which must be the only one to. If it cannot start, its controls stay as they were. */
export async function serveAgent(options: ServerOptions): Promise<ServedAgent> {
  const { tree, agent, session, placement, env } = options;
  const paths = agentPaths(tree, agent);
  const terminals = new Map<string, Terminal>();
  const listeners: Listener[] = [];
  const running = new Set<string>();
  let status: Status | undefined;

  function report(): void {
    const next = running.size > 0 ? "busy" : "ready";
    if (status === undefined) writeState(paths, next, process.pid);
    else if (next !== status) writeFile(join(paths.controls, "status"), `${next}\n`);
    status = next;
  }

  const sessions = createSessions({
    ...options,
    async onOpen(name) {
      if (terminals.has(name)) return;
      const terminal = createTerminal(sessions, name);
      listeners.push(await listenAt(terminalSocket(tree, agent, name), env, terminal.serve));
      terminals.set(name, terminal);
    },
    onItem(name, item, frames) {
      terminals.get(name)?.show(item, frames);
      if (item.type === "turn_start") running.add(name);
      if (item.type === "turn_end") running.delete(name);
      if (status) report();
    },
  });

  async function close(): Promise<void> {
    await sessions.close();
    // Lets the last frames of the interrupted runs go out first.
    await new Promise(setImmediate);
    for (const listener of listeners) listener.close();
  }

  try {
    await sessions.start(session, placement);
    listeners.push(await listenAt(paths.socket, env, (socket) => serveConnection(sessions, socket, options.mask)));
    report();
    logEvent(paths, "agent.start", { session, pid: process.pid });
  } catch (error) {
    await close();
    throw error;
  }
  const orphaned = Promise.withResolvers<void>();
  try {
    const check = (): unknown => (existsSync(paths.socket) && existsSync(paths.controls)) || orphaned.resolve();
    listeners.push(watch(dirname(paths.socket), check).on("error", check));
  } catch {
    // A machine that is out of watches can still run the agent.
  }
  return {
    orphaned: orphaned.promise,
    async stop() {
      status = undefined;
      await close();
      if (!existsSync(paths.controls)) return;
      writeState(paths, "dead");
      logEvent(paths, "agent.stop", { pid: process.pid });
    },
  };
}
