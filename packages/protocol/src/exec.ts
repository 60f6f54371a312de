import type { Readable, Writable } from "node:stream";

export interface Launch extends Pick<SpawnOptions, "serves" | "reads"> {
  argv: readonly [program: string, ...args: string[]];
  cwd: string;
  /** The whole environment. */
  env: Readonly<Record<string, string>>;
  /** The variables that Cambium set for this program, which a sandbox keeps when it cleans the environment. */
  ownVariables?: readonly string[];
  /** Directories made for this program, to be removed in order, if empty, once it has ended. */
  placeholders?: readonly string[];
}

export interface SpawnOptions {
  /** The project directory by default. */
  cwd?: string;
  /** Added to the user's environment, from which keys and credentials are already gone. */
  env?: Readonly<Record<string, string>>;
  /** The program gets `env` alone. */
  bare?: boolean;
  /** `true` gives a stream to write to. A text is all there before the program starts. Otherwise stdin is at its end. */
  stdin?: boolean | string | undefined;
  /** Gives the program a two-way pipe as file descriptor 3. */
  channel?: boolean;
  /** Later programs may connect to it, so a sandbox gives them the same loopback. */
  serves?: boolean;
  /** Absolute paths that a sandbox must let it read, such as its own code. Its executable is always one. */
  reads?: readonly string[];
  /** It may sit idle between turns, so it keeps this process from ending only while it is being stopped. */
  resident?: boolean;
  /** Takes stdout's data in place of the stream, which then only closes. A chunk is valid during the call alone. */
  onStdout?: (chunk: Buffer) => void;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the program could not be started. The code is then 127, as in a shell. */
  error?: string;
}

export interface Program {
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  channel: (Readable & Writable) | null;
  /** Never rejects. Output may still be on its way, so wait for the streams too. */
  exited: Promise<Exit>;
  /** Ends the whole process tree: TERM, then KILL. */
  stop(): Promise<void>;
}

/** Runs programs within a call's bounds. None of them outlives Cambium, however it ends. */
export interface Exec {
  spawn(argv: Launch["argv"], options?: SpawnOptions): Program;
  /** The id of the sandbox that programs run in, if any. */
  sandbox: string | undefined;
}
