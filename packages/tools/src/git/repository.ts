import { lstatSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { type CommandContext, counted } from "@cambium/protocol";
import { failure } from "../files/failure.ts";
import { contains, realPath, shownPath } from "../files/paths.ts";
import { type Ending, readRecords } from "../files/records.ts";

/** A repository is often someone else's, and its config can name programs that even reading commands would start. */
const SETTINGS = [
  "core.fsmonitor=",
  `core.hooksPath=${devNull}`,
  "core.quotePath=false",
  // Larger files count as binary, which bounds the length of a line.
  "core.bigFileThreshold=20m",
  // Otherwise `git diff` rewrites the index.
  "diff.autoRefreshIndex=false",
];

const ENVIRONMENT = {
  GIT_OPTIONAL_LOCKS: "0",
  // A partial clone fetches missing objects, through whatever transport program its config names.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "",
  GIT_LITERAL_PATHSPECS: "0",
  LC_ALL: "C",
};

/** Looking into a submodule's files would run git there, under a config whose filters are still on. */
export const SHALLOW_SUBMODULES = "--ignore-submodules=dirty";

export interface Repository {
  top: string;
  project: string;
  /** The path that was asked about, from the top; empty for the whole repository. */
  scope: string;
  /** Limits a command to `scope`. */
  pathspecs: string[];
  /** Streams a command's output. Resolves to whether all of it was taken, and rejects with git's message. */
  run(args: readonly string[], separator: "\n" | "\0", take: (record: Buffer) => boolean): Promise<boolean>;
  /** The first line of a command's output, or `undefined` when it fails. */
  ask(...args: string[]): Promise<string | undefined>;
  /** Both take a path as git prints it. */
  canRead(name: string): boolean;
  shown(name: string): string;
}

/** The repository that holds `path`, which need not exist any more. */
export async function openRepository(path: string, context: CommandContext): Promise<Repository> {
  const { files, exec, signal } = context;
  if (!files.canRead(files.resolve(path)))
    throw failure(`Cannot read ${path}: it is outside the paths that this call may read.`);
  const target = asTracked(files.resolve(path));
  let cwd = target;
  while (!isDirectory(cwd)) cwd = dirname(cwd);
  const settings = [...SETTINGS];

  const git = (args: readonly string[], separator: "\n" | "\0", take: (record: Buffer) => boolean): Promise<Ending> =>
    readRecords(
      exec,
      ["git", "--no-pager", ...settings.flatMap((setting) => ["-c", setting]), ...args],
      { cwd, env: ENVIRONMENT, separator, signal },
      take,
    );
  const collect = async (args: readonly string[], separator: "\n" | "\0"): Promise<Ending & { records: string[] }> => {
    const records: string[] = [];
    const ending = await git(args, separator, (record) => records.push(record.toString()) > 0);
    signal.throwIfAborted();
    return { ...ending, records };
  };

  const [found, store, config] = await Promise.all([
    collect(["rev-parse", "--show-toplevel"], "\n"),
    collect(["rev-parse", "--git-common-dir"], "\n"),
    collect(["config", "--null", "--name-only", "--list"], "\0"),
  ]);
  if (/not a git repository/.test(found.stderr)) throw failure(`${cwd} is not in a git repository.`);
  for (const { code, stderr } of [found, store, config]) if (code !== 0) throw refusal(stderr);
  settings.push(...withoutFilters(config.records));

  const top = realPath(found.records.join("\n"));
  const project = realPath(context.cwd);
  const scope = relative(top, target).replaceAll(sep, "/");
  if (!contains(top, target)) throw failure(`The repository's config puts its files in ${top}, away from ${path}.`);
  // A `.git` file can lead anywhere. The project's own is the user's doing, as in a worktree; a written one is not.
  const history = realPath(resolve(cwd, store.records.join("\n")));
  if (!contains(top, project) && !contains(top, history) && !files.canRead(history)) {
    throw failure(`The history of ${path} is kept in ${history}, outside the paths that this call may read.`);
  }
  cwd = top;
  return {
    top,
    project,
    scope,
    pathspecs: scope ? [`:(top,literal)${scope}`] : [],
    async run(args, separator, take) {
      const { code, stderr } = await git(args, separator, take);
      signal.throwIfAborted();
      if (code !== 0 && code !== null) throw refusal(stderr);
      return code === 0;
    },
    ask: async (...args) => collect(args, "\n").then(({ code, records }) => (code === 0 ? records[0] : undefined)),
    canRead: (name) => files.canRead(join(top, name)),
    shown: (name) => shownPath(project, join(top, name), context.view) + (name.endsWith("/") ? "/" : ""),
  };
}

export function withheldNote(count: number): string[] {
  return count > 0 ? [`[${counted(count, "changed path")} left out: not readable by this call.]`] : [];
}

/** The user's own filters go too: git-lfs, for one, runs programs that the repository's config names. */
function withoutFilters(keys: readonly string[]): string[] {
  const drivers = new Set(keys.flatMap((key) => /^filter\.(.*)\.[^.]+$/s.exec(key)?.[1] ?? []));
  return [...drivers].flatMap((driver) => {
    if (/[=\ufffd]/.test(driver)) {
      throw failure(`Git was not run: its config defines a filter, "${driver}", that cannot be switched off.`);
    }
    return ["clean=", "smudge=", "process=", "required=false"].map((setting) => `filter.${driver}.${setting}`);
  });
}

/** Git tracks a link to a file as the link, so only links to directories are followed. */
function asTracked(path: string): string {
  const isLink = !isDirectory(path) && isDirectory(dirname(path)) && lstatSync(path, { throwIfNoEntry: false });
  return isLink ? join(realPath(dirname(path)), basename(path)) : realPath(path);
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function refusal(stderr: string): Error {
  return failure(stderr.replace(/^(fatal|error): /, "git: ") || "git failed without a message.");
}
