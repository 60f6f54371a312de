import type { Readable, Writable } from "node:stream";

export interface Launch {
  argv: readonly [program: string, ...args: string[]];
  cwd: string;
  /** The whole environment. */
  env: Readonly<Record<string, string>>;
}

export interface SpawnOptions {
  /** The project directory by default. */
  cwd?: string;
  /** Added to the user's environment, from which keys and credentials are already gone. */
  env?: Readonly<Record<string, string>>;
  /** Gives the program a stdin to read; otherwise it is at its end. */
  stdin?: boolean;
  /** Gives the program a two-way pipe as file descriptor 3. */
  channel?: boolean;
}

export interface Program {
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  channel: (Readable & Writable) | null;
  exited: Promise<{ code: number | null; signal: string | null }>;
  /** Ends the whole process tree: TERM, then KILL. */
  stop(): Promise<void>;
}

/** Runs programs within a call's bounds. None of them outlives Cambium, however it ends. */
export interface Exec {
  spawn(argv: Launch["argv"], options?: SpawnOptions): Program;
  /** The id of the sandbox that programs run in, if any. */
  sandbox: string | undefined;
}
