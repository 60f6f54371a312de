import { accessSync, constants, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type FileView, isWithin } from "@cambium/protocol";
import { realPath } from "../paths.ts";
import { entryAt, insideAny } from "./paths.ts";
import { type Repository, repositoryOf } from "./repository.ts";
import { SYSTEM, SYSTEM_SECRETS, toolchains } from "./toolchains.ts";

/** What runs or loosens things outside the sandbox: git's hooks and configuration, and Cambium's own. */
const GUARDED = [".git", ".cambium"];

/** The same, for when the project is the home directory itself. */
const GUARDED_IN_HOME = ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gitconfig .config .local".split(" ");

/** Test suites that commit in a scratch repository need a name, and the user's own file may hold tokens. */
const GIT_IDENTITY = "[user]\n\tname = Sandbox\n\temail = sandbox@localhost\n";

export interface Grants {
  /** The user's environment, for their home and toolchains. */
  env: Readonly<Record<string, string | undefined>>;
  project: string;
  /** A directory for the private home and temp. It is first asked for when it is needed. */
  directory(): string;
  writable?: readonly string[];
  readable?: readonly string[];
  /** Absolute paths that stay out of reach, whatever else is granted. Only the project may lie inside one. */
  hidden?: readonly string[];
  /** Folders to show read-only although their parent is hidden, as Cambium's data holds the installed skills. */
  exempt?: readonly string[];
  network?: boolean;
  /** Its mounts take the place of the project, and appear at their targets. Only bubblewrap can show one. */
  view?: FileView | undefined;
}

export type Access = "write" | "read" | "none";

/** A path takes the access of the deepest rule that contains it, and has none without one. Paths are real. */
export type Rules = ReadonlyMap<string, Access>;

export interface Layout {
  project: string;
  /** The user's real home. */
  home: string | undefined;
  /** The project and the writable grants. */
  roots: string[];
  /** The user's files, as against the system's and the toolchains': the roots, the repository and readable grants. */
  documents: string[];
  repository: Repository | undefined;
  rules: Rules;
  /** Read-only places that a command must not be able to create either. */
  guarded: string[];
  /** What no grant can open. */
  secrets: string[];
  /** The names by which granted places are known, where those lead through a link. */
  aliases: ReadonlyMap<string, string>;
  view: FileView | undefined;
}

export interface PrivatePlaces {
  directory: string;
  home: string;
  temp: string;
}

/** All that a backend needs to confine one program. */
export interface Confinement {
  program: string;
  layout: Layout;
  /** The layout's rules, with the private places and what the survey has found. */
  rules: Rules;
  places: PrivatePlaces;
  network: boolean;
}

/** Links are resolved here, once, so that a command cannot redirect a grant for the commands after it. */
export function layOut(grants: Grants): Layout {
  const { env, project: given, writable = [], readable = [], hidden = [], exempt = [], network, view } = grants;
  const project = realPath(given);
  const home = env.HOME?.startsWith("/") ? resolve(env.HOME) : undefined;
  const secrets = [...hidden, ...SYSTEM_SECRETS.filter(isExposed)].map((path) => realPath(path));
  const mounts = view?.mounts ?? [{ source: project, mode: "rw", kept: false }];
  const sources = mounts.map(({ source }) => source);
  const roots = mounts.flatMap(({ source, mode }) => (mode === "rw" ? [source] : []));
  const rules = new Map(sources.map((path): [string, Access] => [path, insideAny(path, roots) ? "write" : "read"]));
  const aliases = new Map(project === given ? [] : [[given, project]]);

  function grant(path: string, access: Access): void {
    // What commands can write is theirs to turn into a link to anywhere.
    if (insideAny(path, [given, ...roots]) || !entryAt(path)) return;
    const real = realPath(path);
    if (insideAny(real, secrets)) return;
    if (real !== path) aliases.set(path, real);
    if (insideAny(real, roots)) return;
    if (access === "write") roots.push(real);
    rules.set(real, access);
  }

  for (const path of writable) grant(resolve(path), "write");
  const tooWide = (path: string): boolean =>
    isWithin(path, "/tmp") || (home !== undefined && isWithin(path, realPath(home)));
  const repository = repositoryOf(project);
  // The rest of a monorepo holds the project's dependencies and configuration, but a home under git holds everything.
  const around = repository && !tooWide(repository.root) ? [repository.root, ...repository.gitDirectories] : [];
  // A view shows nothing above its mounts, but a linked worktree is no repository without its history.
  const surroundings = !view || sources.includes(around[0] ?? "") ? around : [];
  const certificates = [
    env.SSL_CERT_FILE,
    env.SSL_CERT_DIR,
    env.NODE_EXTRA_CA_CERTS,
    env.REQUESTS_CA_BUNDLE,
    env.CURL_CA_BUNDLE,
  ];
  const forNetwork = network ? ["/etc/resolv.conf", ...certificates].filter((path) => path !== undefined) : [];
  const tools = toolchains(env, home).filter((path) => !entryAt(path) || !tooWide(realPath(path)));
  for (const path of [...SYSTEM, ...tools, ...(view?.programs ?? []), ...surroundings, ...forNetwork, ...readable])
    grant(resolve(path), "read");

  const folders = roots.filter(
    (root) => entryAt(root)?.isDirectory() && !mounts.some(({ source, kept }) => kept && source === root),
  );
  const guarded = folders.flatMap((root) => GUARDED.map((name) => join(root, name)));
  const startUpFiles = home ? GUARDED_IN_HOME.map((name) => realPath(join(home, name))) : [];
  const gitDirectories = folders.flatMap((root) => repositoryOf(root)?.gitDirectories ?? []);
  for (const path of [...guarded, ...gitDirectories, ...startUpFiles]) {
    if (accessOf(rules, path) === "write" && !roots.includes(path)) rules.set(path, "read");
  }
  for (const path of secrets) {
    if (path !== project && accessOf(rules, path) !== "none") rules.set(path, "none");
  }
  // Only where nothing above it is mounted, so that no command can have put a link in its place.
  const opened = exempt.filter((path) => entryAt(path)?.isDirectory() && !insideAny(path, [...rules.keys()]));
  for (const path of opened) {
    rules.set(path, "read");
    for (const secret of secrets) if (isWithin(path, secret)) rules.set(secret, "none");
  }
  const shown = [...surroundings.slice(0, 1), ...readable, ...opened].map((path) => realPath(path));
  const documents = [...new Set([...roots, ...[...sources, ...shown].filter((path) => rules.get(path) === "read")])];
  return { project, home, roots, documents, repository, rules, guarded, secrets, aliases, view };
}

/** Lets one program read something of its own. A path through a link is left alone: a command may have made the link. */
export function grantTo(rules: Map<string, Access>, { secrets }: Layout, path: string): void {
  if (!path.startsWith("/") || accessOf(rules, path) !== "none" || realPath(path) !== path) return;
  if (insideAny(path, secrets)) return;
  rules.set(path, "read");
  for (const secret of secrets) if (isWithin(path, secret)) rules.set(secret, rules.get(secret) ?? "none");
}

/** Each mount slows every command, so what the user cannot read anyway is left as it is. */
function isExposed(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return entryAt(path)?.size !== 0;
  } catch {
    return false;
  }
}

export function accessOf(rules: Rules, path: string): Access {
  for (let at = path; ; at = at.slice(0, at.lastIndexOf("/")) || "/") {
    const access = rules.get(at);
    if (access || at === "/") return access ?? "none";
  }
}

export function makePrivatePlaces(within: string): PrivatePlaces {
  const directory = realPath(within);
  const places = { directory, home: join(directory, "home"), temp: join(directory, "tmp") };
  mkdirSync(places.temp, { recursive: true, mode: 0o700 });
  // Only a new home is written to: in an old one, a command may have left a link under that name.
  if (mkdirSync(places.home, { recursive: true, mode: 0o700 }))
    writeFileSync(join(places.home, ".gitconfig"), GIT_IDENTITY);
  return places;
}
