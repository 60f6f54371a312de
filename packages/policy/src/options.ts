import type { FileView, ModelRef, SessionContext } from "@cambium/protocol";
import type { PolicySettings } from "./settings.ts";

export interface PolicyOptions {
  settings: PolicySettings;
  env: Readonly<Record<string, string | undefined>>;
  /** Cambium's own directories. Without them nothing is read from or saved in a home. */
  dirs?: { config: string; data: string } | undefined;
  /** Whether a person can answer a question. */
  canAsk: boolean;
  /** Directories that count as part of the project. */
  addDirs?: readonly string[] | undefined;
  /** Directories from which relative restrictions hold wherever a session goes, besides its own project. */
  anchors?: readonly string[] | undefined;
  /** Where relative `allowed_paths` start for a session above or below it. By default in the session's project. */
  allowedFrom?: string | undefined;
  /** A worktree or a copy `at`, in which all is restricted that is restricted in the checkout that it is `of`. */
  twin?: { of: string; at: string } | undefined;
  /** All that the session sees. Its programs then run in the sandbox in every mode, and cannot leave it. */
  view?: FileView | undefined;
  /** A project that is not trusted has chosen `approval_mode`. */
  untrustedMode?: boolean | undefined;
  /** Starts in plan mode. */
  plan?: boolean | undefined;
  /** A private directory for the sandbox's home and temp. Without it there is no sandbox. */
  scratch?: ((session: SessionContext | undefined) => string) | undefined;
  /** The values of known credentials. A question that holds one is only shown on this machine. */
  secrets?: (() => readonly string[]) | undefined;
  /** Completes `supervisor.provider` and `supervisor.model` from the working agent's model. */
  selectModel?: ((wanted: Partial<ModelRef>, current: ModelRef) => Promise<ModelRef>) | undefined;
  /** More files to treat as credentials, such as the one that `--config` names. */
  secretFiles?: readonly string[] | undefined;
}
