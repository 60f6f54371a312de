import type { Bounds, CallScope, Exec, FileView, SessionContext } from "@cambium/protocol";
import type { HookSettings } from "./settings.ts";

export interface HookOptions {
  hooks: HookSettings;
  /** The program that takes `-c COMMAND`. */
  shell: string;
  exec(scope: Pick<CallScope, "cwd" | "bounds">): Exec;
  /** The sandbox that the session's commands now run in, if any. */
  sandbox(session: SessionContext): Promise<Bounds["sandbox"]>;
  /** What that sandbox shows, if it is not the host's own paths. */
  view?: FileView | undefined;
  /** Where hooks run. By default the session's directory. */
  directory?: string | undefined;
  /** For a session that has not chosen for itself. */
  dryRun: boolean;
  /** Whether to warn of a hook that names a tool which the session lacks. */
  checkNames: boolean;
}
