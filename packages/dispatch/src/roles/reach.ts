import { isWithin, type SessionContext } from "@cambium/protocol";
import { hasProtectedName } from "./protected-paths.ts";
import type { RoleSettings } from "./settings.ts";

export interface ReachOptions {
  /** Where a path leads, through any links, whether or not it exists. */
  realPath(path: string): string;
  /** The files and folders that the configuration, or another instruction file, has a session load. */
  loadedPaths(session: SessionContext): readonly string[];
  /** The bot's own configuration and lists of MCP servers, whether or not they exist. They can start any program. */
  launchers(): readonly string[];
  settings: RoleSettings;
}

/** The files of one turn. Each function gives the reason for a refusal, or nothing. */
export interface Reach {
  root: string;
  read(path: string): string | undefined;
  write(path: string): string | undefined;
}

export function adminReach(workspace: string, { realPath, launchers, settings }: ReachOptions): Reach {
  const root = realPath(workspace);
  const check = (path: string): string | undefined =>
    isWithin(root, realPath(path)) ? undefined : `${path} is outside the workspace, ${root}.`;
  const runsAnything = settings.allow_shell && settings.allowed_shell_commands.length === 0;
  return {
    root,
    read: check,
    write: (path) =>
      check(path) ??
      (!runsAnything && isAmong(launchers(), path, realPath)
        ? `${path} can start any program, so a chat can write it only with allow_shell and no allowed_shell_commands.`
        : undefined),
  };
}

export function normalReach(
  folder: string,
  session: SessionContext,
  { realPath, loadedPaths, launchers }: ReachOptions,
): Reach {
  const root = realPath(folder);
  const read = (path: string): string | undefined =>
    isWithin(root, realPath(path)) ? undefined : `${path} is outside this chat's own folder, ${root}.`;
  function isProtected(path: string): boolean {
    const real = realPath(path);
    const named = hasProtectedName(root, real) || (isWithin(root, path) && hasProtectedName(root, path));
    return named || isAmong([...loadedPaths(session), ...launchers()], path, realPath);
  }
  return {
    root,
    read,
    write: (path) =>
      read(path) ??
      (isProtected(path)
        ? `${path} is protected: it would be loaded as instructions or configuration, so only an admin can write it.`
        : undefined),
  };
}

/** In lower case, as some file systems compare. */
function isAmong(paths: readonly string[], path: string, realPath: ReachOptions["realPath"]): boolean {
  const real = realPath(path).toLowerCase();
  return paths.some((other) => isWithin(realPath(other).toLowerCase(), real));
}
