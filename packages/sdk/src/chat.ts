import type { Streams } from "@cambium/cli/interactive";
import type { OwnedSession } from "@cambium/core";
import { CambiumError } from "@cambium/protocol";
import type { Host } from "./host.ts";
import type { SessionOptions } from "./options.ts";
import { type AgentSession, startSession } from "./session.ts";
import type { BackendOptions, TerminalBackend } from "./terminal/backend.ts";

export interface ChatOptions extends SessionOptions, Partial<Pick<Streams, "stdin" | "stdout">> {
  /** Talks in this session and leaves it open. Otherwise one is made from the other options, and closed at the end. */
  session?: AgentSession;
}

/** Opens the terminal interface in this process. Resolves when the user leaves it. */
export async function chat({
  session,
  stdin = process.stdin,
  stdout = process.stdout,
  ...options
}: ChatOptions = {}): Promise<void> {
  const [ignored] = session ? Object.keys(options) : [];
  if (ignored)
    throw new CambiumError(
      "config",
      `chat() cannot change "${ignored}" of a session that exists. Pass it to createSession().`,
    );
  const { converse, openTerminal } = await import("@cambium/cli/interactive");
  const agent = session ?? (await startSession({ home: true, ...options }, { canAsk: true }));
  const { host, port, warnings } = agent;
  const { canAsk, streaming } = host.options;
  const backend = await backendOf(host, port, { warnings, borrowed: true });
  const terminal = await openTerminal({ stdin, stdout, env: process.env });
  Object.assign(host.options, { canAsk: true, streaming: true });
  try {
    await converse(terminal, backend, port);
  } finally {
    terminal.close();
    // Nobody is left to watch a turn or to answer it.
    backend.session.interrupt();
    await backend.session.idle();
    Object.assign(host.options, { canAsk, streaming });
    if (!session) await agent.close();
    else if (backend.session !== port) await backend.session.close();
  }
}

/** What `@cambium/cli/interactive` needs to show one of a host's sessions. */
export async function backendOf(
  host: Host,
  session: OwnedSession,
  options: BackendOptions = {},
): Promise<TerminalBackend> {
  return (await import("./terminal/backend.ts")).terminalBackend(host, session, options);
}
