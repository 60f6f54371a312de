import { sep } from "node:path";
import type { SessionContext } from "@cambium/protocol";
import { hasProtectedName } from "./protected-paths.ts";

export interface ReachOptions {
  /** Where a path leads, through any links, whether or not it exists. */
  realPath(path: string): string;
  /** The files and folders that the configuration, or another instruction file, has a session load. */
  loadedPaths(session: SessionContext): readonly string[];
}

/** The files of one turn. Each function gives the reason for a refusal, or nothing. */
export interface Reach {
  root: string;
  read(path: string): string | undefined;
  write(path: string): string | undefined;
}

export function adminReach(workspace: string, { realPath }: ReachOptions): Reach {
  const root = realPath(workspace);
  const check = (path: string): string | undefined =>
    holds(root, realPath(path)) ? undefined : `${path} is outside the workspace, ${root}.`;
  return { root, read: check, write: check };
}

export function normalReach(folder: string, session: SessionContext, { realPath, loadedPaths }: ReachOptions): Reach {
  const root = realPath(folder);
  const read = (path: string): string | undefined =>
    holds(root, realPath(path)) ? undefined : `${path} is outside this chat's own folder, ${root}.`;
  function isProtected(path: string): boolean {
    const real = realPath(path);
    const named = hasProtectedName(root, real) || (holds(root, path) && hasProtectedName(root, path));
    return named || loadedPaths(session).some((loaded) => holds(realPath(loaded).toLowerCase(), real.toLowerCase()));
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

function holds(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}
