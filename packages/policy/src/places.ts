import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { relative, resolve, sep } from "node:path";
import { credentialLocations, isCredentialAnywhere, isOwnSecret } from "./credentials.ts";
import type { PolicyOptions } from "./options.ts";
import { expandHome, isWithin, type PathPattern, pathPattern, realPath } from "./paths.ts";
import { DEFAULT_DENIED_PATHS } from "./settings.ts";

/** A path as it was given, tidied, and where it really leads. A restriction on either one holds. */
export interface Location {
  written: string;
  real: string;
}

/** What the policy knows about the file system, seen from one project. */
export interface Places {
  project: string;
  home: string;
  /** The project, `--add-dir` and `supervisor.write_roots`. */
  roots: readonly string[];
  denied: readonly PathPattern[];
  allowed: readonly PathPattern[] | undefined;
  personal: readonly PathPattern[];
  credentials: readonly string[];
  /** Cambium's configuration and data directories. */
  own: readonly string[];
  isCredential(location: Location): boolean;
  pattern(text: string): PathPattern;
}

export function locate(path: string): Location {
  return { written: resolve(path), real: realPath(path) };
}

export function covering(patterns: readonly PathPattern[], { written, real }: Location): PathPattern | undefined {
  return patterns.find((pattern) => pattern.covers(real) || pattern.covers(written));
}

/** `passing` admits the directories above an allowed path, since a search has to start somewhere. */
export function isAllowed({ allowed }: Places, real: string, passing: boolean): boolean {
  return allowed?.some((pattern) => pattern.covers(real) || (passing && isWithin(real, pattern.base))) ?? true;
}

/** Writing here changes what git or Cambium will later run. */
export function isProtected(root: string, path: string): boolean {
  return relative(root, path)
    .split(sep)
    .some((segment) => /^\.(git|cambium)$/i.test(segment));
}

export function placesOf(cwd: string, { settings, env, dirs, addDirs = [], secretFiles = [] }: PolicyOptions): Places {
  const home = env.HOME || homedir();
  const project = realPath(cwd);
  const real = (path: string): string => realPath(resolve(project, expandHome(path, home)));
  const patterns = new Map<string, PathPattern>();
  const pattern = (text: string): PathPattern => {
    const known = patterns.get(text) ?? pathPattern(text, project, home);
    patterns.set(text, known);
    return known;
  };
  const own = dirs ? [...new Set([real(dirs.config), real(dirs.data)])] : [];
  const listed = [...new Set([home, real(home)])].flatMap((each) => credentialLocations(each, env));
  // Dotfile managers link these into a repository, so the targets count too.
  const credentials = [...new Set([...listed, ...[...listed.filter(existsSync), ...secretFiles].map(real)])];
  const isCredential = (path: string): boolean =>
    isCredentialAnywhere(path) ||
    credentials.some((root) => isWithin(root, path)) ||
    own.some((directory) => isOwnSecret(directory, project, path));

  return {
    project,
    home,
    roots: [project, ...[...addDirs, ...settings.supervisor.write_roots].map(real)],
    denied: [...new Set([...DEFAULT_DENIED_PATHS, ...settings.denied_paths])].map(pattern),
    allowed: settings.allowed_paths?.map(pattern),
    personal: settings.personal_paths.map(pattern),
    credentials,
    own,
    isCredential: ({ written, real }) => isCredential(real) || (written !== real && isCredential(written)),
    pattern,
  };
}
