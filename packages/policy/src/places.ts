import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { type FileView, homeOf, isWithin } from "@cambium/protocol";
import { credentialLocations, isCredentialAnywhere, isOwnSecret } from "./credentials.ts";
import type { PolicyOptions } from "./options.ts";
import { expandHome, type PathPattern, pathPattern, realPath } from "./paths.ts";
import { entriesOf, parseRule } from "./rules.ts";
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
  view: FileView | undefined;
  /** The project, `--add-dir` and `supervisor.write_roots`. */
  roots: readonly string[];
  denied: readonly PathPattern[];
  allowed: readonly PathPattern[] | undefined;
  personal: readonly PathPattern[];
  /** What `read_file(…)` and `write_file(…)` rules deny. Each has its rule as its text. */
  deniedByRule: Record<"read" | "write", readonly PathPattern[]>;
  credentials: readonly string[];
  /** Cambium's configuration and data directories. */
  own: readonly string[];
  isCredential(location: Location): boolean;
  /** A path or glob that allows something, which starts at the project alone. */
  pattern(text: string): PathPattern;
  /** One that restricts, from the project and from every anchor: moving must not lift it. */
  restriction(text: string): PathPattern[];
}

export function locate(path: string): Location {
  return { written: resolve(path), real: realPath(path) };
}

/** Where a path that a command names is on the host. One that the view lacks is the system's, or is not there. */
export function onHost({ view, project }: Places, path: string): string {
  // A relative path has already been joined to the project.
  if (!view || isWithin(project, path)) return path;
  try {
    return view.resolve(path);
  } catch {
    return path;
  }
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

export function placesOf(cwd: string, options: PolicyOptions): Places {
  const { settings, env, dirs, addDirs = [], secretFiles = [], anchors = [], allowedFrom = cwd, twin } = options;
  const home = homeOf(env);
  const project = realPath(cwd);
  const real = (path: string): string => realPath(resolve(project, expandHome(path, home)));
  const patterns = new Map<string, PathPattern>();
  const patternFrom = (start: string, text: string): PathPattern => {
    const key = `${start}\0${text}`;
    const known = patterns.get(key) ?? pathPattern(text, start, home);
    patterns.set(key, known);
    return known;
  };
  const starts = [...new Set([project, ...anchors.map(real)])];
  function inTwin(start: string, text: string): PathPattern[] {
    if (!twin) return [];
    const { base, glob = "." } = patternFrom(start, text);
    if (!isWithin(real(twin.of), base)) return [];
    return [{ ...patternFrom(resolve(twin.at, relative(real(twin.of), base)), glob), text }];
  }
  const restriction = (text: string): PathPattern[] =>
    (isAbsolute(expandHome(text, home)) ? [project] : starts).flatMap((start) => [
      patternFrom(start, text),
      ...inTwin(start, text),
    ]);
  const rules = entriesOf(settings.permissions).map(([text, verdict]) => parseRule(text, verdict, "permissions"));
  const deniedTo = (name: string): PathPattern[] =>
    rules.flatMap(({ text, tool, pattern, verdict }) =>
      verdict === "deny" && tool === name && pattern ? restriction(pattern).map((one) => ({ ...one, text })) : [],
    );
  // A session that was given a directory of its own, such as a worktree, has its own copy of the allowed paths.
  const from = real(resolve(allowedFrom));
  const allowedStart = isWithin(from, project) || isWithin(project, from) ? from : project;
  const own = dirs ? [...new Set([real(dirs.config), real(dirs.data)])] : [];
  const listed = [...new Set([home, real(home)])].flatMap((each) => credentialLocations(each, env));
  // Dotfile managers link these into a repository, so the targets count too.
  const credentials = [...new Set([...listed, ...[...listed.filter(existsSync), ...secretFiles].map(real)])];
  const { view } = options;
  const isKept = (path: string): boolean =>
    view?.mounts.some(({ source, kept }) => kept && isWithin(source, path)) ?? false;
  const isCredential = (path: string): boolean =>
    isCredentialAnywhere(path) ||
    credentials.some((root) => isWithin(root, path)) ||
    (own.some((directory) => isOwnSecret(directory, project, path)) && !isKept(path));

  return {
    project,
    home,
    view,
    roots: [
      project,
      ...(view?.mounts.map(({ source }) => source) ?? [...addDirs, ...settings.supervisor.write_roots].map(real)),
    ],
    denied: [...new Set([...DEFAULT_DENIED_PATHS, ...settings.denied_paths])].flatMap(restriction),
    allowed: settings.allowed_paths?.map((text) => patternFrom(allowedStart, text)),
    personal: settings.personal_paths.flatMap(restriction),
    deniedByRule: { read: deniedTo("read_file"), write: deniedTo("write_file") },
    credentials,
    own,
    isCredential: ({ written, real }) => isCredential(real) || (written !== real && isCredential(written)),
    pattern: (text) => patternFrom(project, text),
    restriction,
  };
}
