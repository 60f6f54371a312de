import type { CommandContext, CommandResult, Json, Origin, SessionContext } from "@cambium/protocol";

export type SettingRow = {
  key: string;
  /** It must hold no credential, since a command's result is journalled. */
  value: Json;
  /** The file, the environment or the flags that last set it; `null` for a default. */
  source: string | null;
  description: string;
  /** An untrusted project wants another value. */
  withheld: boolean;
};

/** What the session commands need to know of the program around them. */
export interface CommandSurroundings {
  /** Where the program was started. */
  cwd: string;
  /** The journal's file, unless it lives in memory. */
  journalFile: string | undefined;
  /** Where a session's requests and calls are recorded, if they are. */
  auditFolder(id: string): string | undefined;
  dryRun: boolean;
  /** The facts that a fresh conversation takes over from the one before it. */
  lastingFacts: readonly string[];
  /** More lines for `/status`, by label. */
  status(session: SessionContext, origin: Origin): Record<string, string>;
  settings(): Promise<SettingRow[]>;
  pendingEdits(session: SessionContext): Promise<readonly unknown[]>;
  /** The project's changes against a commit, or `undefined` when there are none. */
  changes(ref: string, context: CommandContext): Promise<string | undefined>;
  /** Throws when this program's configuration would be the wrong one in a directory. */
  checkMove(directory: string): void;
  doctor(call: string, context: CommandContext): Promise<CommandResult>;
}
