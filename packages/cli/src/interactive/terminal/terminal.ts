import type { CommandHelp } from "../input/completion.ts";
import type { Environment } from "../text/style.ts";

export interface Streams {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  env: Environment;
}

export interface Size {
  columns: number;
  rows: number;
}

/** Rows that are redrawn, and where among them the cursor stands. */
export interface View {
  rows: string[];
  cursor: { x: number; y: number };
}

export interface Option {
  label: string;
  /** Picks it at once. A list without keys is searched by typing. */
  key?: string;
  /** Its own number. A list without any is numbered from 1. */
  number?: number;
  /** Its effect lasts, so a key that was on its way before the list could be read does not pick it. */
  lasting?: boolean;
}

export interface Choice {
  title: string;
  /** The titles of the columns in the labels. */
  columns?: string;
  options: readonly Option[];
  signal?: AbortSignal;
}

export interface Field {
  title: string;
  secret?: boolean;
  signal?: AbortSignal;
}

/** What stands behind the prompt. */
export interface Client {
  readonly busy: boolean;
  readonly commands: readonly CommandHelp[];
  send(text: string, delivery: "steer" | "queue"): void;
  interrupt(): void;
  /** Ends remote control, if it is on. */
  disconnect(): void;
  cycleMode(): void;
  /** Takes the last waiting message back into the draft. `false` when none waits. */
  takeBack(): boolean;
  /** What was sent before, latest first. */
  history(): Promise<string[]>;
  files(): Promise<string[]>;
  /** The work in flight, shown above the prompt. Its first rows give way when the screen is short. */
  activity(width: number): string[];
  status(width: number): string;
}

/** A screen and a keyboard: either Ink's, or plain lines where the terminal can do no more. */
export interface Terminal {
  readonly columns: number;
  /** Resolves to the exit code once the user, a signal or a closed stream ends the interface. */
  readonly left: Promise<number>;
  leave(code: number): void;
  /** Writes finished rows, once. They must already be safe to show. */
  print(rows: readonly string[]): void;
  redraw(): void;
  bell(): void;
  /** Both resolve to `undefined` when dismissed. */
  choose(choice: Choice): Promise<number | undefined>;
  ask(field: Field): Promise<string | undefined>;
  /** Puts text before whatever is being typed. */
  restoreDraft(text: string): void;
  /** Without a client, what is sent is held for the next one. */
  attach(client: Client | undefined): void;
  /** Puts the terminal back as it was found. */
  close(): void;
}
