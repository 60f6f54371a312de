import type { Backend, Status } from "@cambium/cli/interactive";
import { isCommandLine } from "@cambium/commands";
import type { OwnedSession } from "@cambium/core";
import { tasksOf } from "@cambium/policy";
import { maskFollowed } from "@cambium/policy/masking";
import { contextFill, type ModelInfo, type ModelRef } from "@cambium/protocol";
import type { Host } from "../host.ts";
import { maskOf } from "../masking.ts";
import { type Seat, seat } from "../wiring/remote.ts";
import { rememberChoice } from "./choices.ts";
import { attachment, projectFiles } from "./mentions.ts";

export interface BackendOptions {
  version?: string;
  warnings?: readonly string[];
  /** The first session is its caller's: already started, and left open when a command moves on from it. */
  borrowed?: boolean;
}

export interface TerminalBackend extends Backend {
  readonly session: OwnedSession;
}

/** Everything that the terminal interface needs from a host. */
export function terminalBackend(
  host: Host,
  first: OwnedSession,
  { version, warnings = [], borrowed }: BackendOptions,
): TerminalBackend {
  const mask = maskOf(host);
  let session = first;
  let described: { model: ModelRef; info: ModelInfo | undefined } | undefined;
  const remote: Seat = { session: () => session };
  seat(first, remote);
  const isBorrowed = (): boolean => borrowed === true && session === first;

  async function status(): Promise<Status> {
    const { context } = session;
    const { state } = context;
    const { model } = state.settings;
    if (described?.model !== model) described = { model, info: await context.describeModel().catch(() => undefined) };
    return {
      ...host.policy.status(context, "terminal"),
      dryRun: state.settings.dryRun ?? host.config.values.dry_run,
      tasks: tasksOf(state).map((task) => ({ ...task, text: mask.text(task.text) })),
      remote: remote.control?.state,
      context: contextFill(state, described.info, host.config.values),
    };
  }

  return {
    name: host.config.values.name,
    version,
    warnings,
    get session() {
      return session;
    },
    get commands() {
      return host.commands;
    },
    isCommandLine,
    // Whatever else a crash cut short is closed, since nobody has asked for it to go on.
    start: async () =>
      isBorrowed() ? undefined : session.start({ continueTurn: session.context.state.question !== null }),
    async open(id) {
      const next = borrowed && id === first.id ? first : await host.open({ key: id, asSaved: true, unchecked: true });
      await remote.control?.move(next);
      seat(session, undefined);
      seat(next, remote);
      if (!isBorrowed()) await session.close();
      session = next;
      return next;
    },
    status,
    disconnect: async () => remote.control?.disconnect("Ctrl-C in the terminal turned remote control off."),
    async leave() {
      seat(session, undefined);
      await remote.control?.disconnect("The terminal has closed.");
    },
    mask: (items) => maskFollowed(items, mask),
    maskText: (text) => mask.text(text),
    files: () => projectFiles(host, session.context),
    attach: (path) => attachment(host, session.context, path),
    afterCommand: (line, end) => rememberChoice(host, session.context.state, line, end),
  };
}
