import type { Director } from "./director.ts";
import type { Effect } from "./gate.ts";
import type { Json } from "./json.ts";
import type { SessionContext } from "./session.ts";
import type { CallScope, Display, Ports } from "./tool.ts";

/** Data for a door to render. A command never prints. */
export interface CommandResult {
  /** Plain text that is complete by itself. */
  text: string;
  ok?: boolean;
  /** It is not `ok` because it stopped at a limit. */
  incomplete?: boolean;
  display?: Display;
  /** The same facts for a program or a richer door. */
  data?: Json;
  /** Lines that a door may offer next, as a picker or a confirmation. */
  choices?: { label: string; line: string }[];
  /** The id of the session that the door should move to. */
  switchTo?: string;
  /** A message to send in the name of whoever typed the command. Its turn's end is then the command's. */
  prompt?: string;
  /** Directs that turn. */
  director?: Director;
}

export interface CommandContext extends Omit<CallScope, "bounds" | "call">, Ports {}

export interface Command {
  /** Without the slash. */
  name: string;
  aliases?: readonly string[];
  /** The arguments, as help shows them: `[N] [--files]`. */
  usage?: string;
  description: string;
  /** Runs at once even during a turn, so it must leave the conversation alone. Others wait for the turn to end. */
  immediate?: boolean | ((args: string) => boolean);
  /** Its arguments are free text for the model, so a door adds piped input to them. */
  takesText?: boolean;
  /** It only sends a skill's text as the person's message, so whoever may send a message may use it. */
  skill?: boolean;
  /** Leave it out for a command that touches only the session. */
  effects?(args: string, session: SessionContext): readonly Effect[];
  /** `args` is the rest of the line, trimmed. A thrown error becomes a failed result. */
  run(args: string, context: CommandContext): Promise<CommandResult>;
}

export function defineCommand(command: Command): Command {
  return command;
}

/** Finds the command that a line names, or throws an error that suggests the nearest. */
export type CommandResolver = (line: string) => { command: Command; args: string };
