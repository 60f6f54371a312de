import { realpathSync } from "node:fs";
import { join } from "node:path";
import { type FileView, isWithin, type Label, type SessionContext } from "@cambium/protocol";
import { agentHomes, type Environment } from "./other-agents.ts";
import { repositoryRoot, statOf } from "./paths.ts";
import { createReader, type Reader } from "./reader.ts";
import type { InstructionSettings } from "./settings.ts";

export interface SiteOptions {
  settings: InstructionSettings & { dry_run?: boolean };
  env: Environment;
  /** Cambium's data folder. Without it, memory needs `workspace_dir`, and `.cambium` is not read. */
  dataDir?: string | undefined;
  /** Whether to read what other agents keep in the user's home. */
  readsHome?: boolean;
  /** Others than the user read the prompt, so a repository that merely holds the workspace is no part of it. */
  guests?: boolean | undefined;
  /** The project whose configuration is in force. Any other is untrusted. */
  project?: {
    root: string;
    trusted: boolean;
    /** Whether it was the project that set `context_files`. */
    setsContextFiles?: boolean;
    /** The skill roots that it asks for without trust, which load only from inside it. */
    roots?: Readonly<Record<string, string>> | undefined;
  };
  /** Paths are told to the model as this names them. */
  view?: FileView | undefined;
  /** Files that must not reach a prompt unasked, such as credentials. */
  withholds?(path: string, cwd: string): boolean;
}

/** Where a session's files are, seen from its directory at one moment. */
export interface Site extends SiteOptions {
  cwd: string;
  /** The repository's root, or `cwd` outside one. */
  root: string;
  workspace: string | undefined;
  homes: ReturnType<typeof agentHomes> | undefined;
  reader: Reader;
}

export function siteOf(options: SiteOptions, directory: string, onProblem?: (problem: string) => void): Site {
  const { settings, env, dataDir, readsHome, project } = options;
  const cwd = statOf(directory) ? realpathSync.native(directory) : directory;
  const workspace = settings.workspace_dir ?? (dataDir && join(dataDir, "workspace"));
  const root = options.guests && workspace ? rootBelow(workspace, cwd) : repositoryRoot(cwd);
  // A session can move to a folder that the trust in its first one says nothing about.
  const trusted = project?.trusted === true && isWithin(root, project.root) && isWithin(project.root, cwd);
  const withholds = (path: string): boolean => options.withholds?.(path, cwd) ?? false;
  return {
    ...options,
    cwd,
    root,
    workspace,
    homes: readsHome ? agentHomes(env) : undefined,
    reader: createReader({ root, trusted, withholds, onProblem }),
  };
}

function rootBelow(workspace: string, cwd: string): string {
  const root = repositoryRoot(cwd);
  const real = statOf(workspace) ? realpathSync.native(workspace) : workspace;
  return isWithin(real, cwd) && !isWithin(real, root) ? cwd : root;
}

export type SiteOfSession = (session: SessionContext) => Site;

/** For a command that declares no effects, which the runtime therefore does not hold back. */
export function isDryRun({ settings }: SiteOptions, session: SessionContext): boolean {
  return session.state.settings.dryRun ?? settings.dry_run ?? false;
}

/** Whether the model still sees a note or a call. */
export function inContext({ state }: SessionContext, label: Label): boolean {
  return state.messages.some(
    (message) => message.label === label || (message.role === "assistant" && label in message.results),
  );
}
