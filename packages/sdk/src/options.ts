import type { Feature, Image, Provider, Question, Tool } from "@cambium/protocol";
import type * as z from "zod";
import type { HistoryMessage } from "./history.ts";
import type { HostOptions } from "./services.ts";
import type { ConfigInput } from "./settings.ts";
import type { SurroundingsOptions } from "./surroundings.ts";

/** `true` allows the call once and `false` refuses it. */
export type Approval = boolean | "once" | "session" | "always" | { deny: string };

export interface SessionOptions
  extends Omit<SurroundingsOptions, "overrides">,
    Pick<HostOptions, "system" | "addDirs" | "plan" | "journal" | "js" | "onAttempt"> {
  /** A provider's name, or an implementation of the port. */
  provider?: string | Provider;
  model?: string;
  baseUrl?: string;
  apiKey?: string;
  /** The door that inputs are recorded as coming from. `sdk` by default. */
  channel?: string;
  /** Creates or resumes the session with this key. Only a `home` or a `journal` keeps it past `close`. */
  key?: string;
  /** Earlier messages for a new session to continue from. */
  history?: readonly HistoryMessage[];
  /** Offered beside the built-in tools. One that declares no `effects` needs approval. */
  tools?: readonly Tool[];
  features?: readonly Feature[];
  /** The groups or names of the built-in tools to offer; `[]` for none. */
  toolFilter?: readonly string[];
  /** Called when the gate asks. Without it, such calls are refused. */
  approve?(request: Question): Approval | Promise<Approval>;
  /** Model replies in one turn; 10 by default. */
  maxTurns?: number;
  /** Any key of the configuration file. */
  config?: ConfigInput;
}

export type TurnInput = string | { text?: string; images?: readonly Image[] };

export interface TurnOptions<Value = never> {
  /** The final answer is parsed with this. One that does not fit is asked for once more. */
  schema?: z.ZodType<Value>;
  /** Interrupts the turn, which then resolves as `cancelled`. */
  signal?: AbortSignal;
}
