import type {
  Attempt,
  CallScope,
  CommandResolver,
  Director,
  Feature,
  FileView,
  Gate,
  Journal,
  Observer,
  Origin,
  Ports,
  Provider,
  SessionContext,
  Tool,
} from "@cambium/protocol";
import type { Budget } from "./budget.ts";
import type { Log } from "./log.ts";
import type { CoreSettings } from "./settings.ts";

/** Everything that the loop is given. It names no implementation. */
export interface Runtime {
  journal: Journal;
  provider: Provider;
  gate: Gate;
  settings: CoreSettings;
  /** The door's limit on model turns, for when none is configured. */
  defaultMaxTurns?: number | undefined;
  /** Both are asked as each turn starts; a change is journalled as a refresh. */
  system(session: SessionContext): string | Promise<string>;
  tools(): readonly Tool[];
  ports(scope: CallScope): Ports;
  /** Where a turn's calls work, if that is not the session's directory. */
  directoryOf?(session: SessionContext, origin: Origin): string | undefined;
  /** Tools name paths in this view. Their effects reach the gate as the host's paths. */
  view?: FileView | undefined;
  features?: readonly Feature[];
  commands?: CommandResolver;
  /** `max_turns` was set by the code that started this child, so no flag would raise it. */
  fixedMaxTurns?: boolean | undefined;
  /** Directs every turn that no command has brought a director for. */
  director?: Director | undefined;
  /** Whether anyone can answer a question. Otherwise a call that would ask is refused. */
  canAsk?: boolean;
  /** A door shows text as it arrives and cannot take it back, so a cut-off reply with text is not asked for again. */
  streaming?: boolean;
  /** Sees every transport attempt of the session and of its children. */
  onAttempt?(attempt: Attempt): void;
  /** Told of each piece of a reply that a session or a child receives. */
  onChunk?(session: SessionContext): void;
  /** Asked as each session opens, children included. */
  observe?(session: SessionContext): Observer | undefined;
}

/** One session's parts, for as long as one turn or command runs. */
export interface Work {
  runtime: Runtime;
  budget: Budget;
  log: Log;
  /** Holds the director of the turn that is running or about to. */
  stage: { director: Director | undefined };
  session: SessionContext;
  signal: AbortSignal;
}
