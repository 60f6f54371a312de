import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { type Environment, type GitPath, type GitRun, gitEnvironment, runGit, toBytes } from "./git.ts";

export interface StoreHome {
  dataDir: string;
  env: Environment;
}

/** What is settled when a store is made, because every snapshot in it depends on it. */
interface Charter {
  project: string;
  /** The top of the repository around the project, so that its ignore rules apply; otherwise the project. */
  workTree: string;
  umask: number;
}

/** A git directory of Cambium's own that holds the snapshots of one project, for all sessions and processes. */
export interface Store extends Charter {
  dir: string;
  dataDir: string;
  env: Environment;
}

// These outrank the user's git configuration, which is read only for its ignore rules.
const CONFIG = `[core]
  repositoryFormatVersion = 0
  sharedRepository = 0600
  fileMode = ${process.platform !== "win32"}
  symlinks = true
  autocrlf = false
  compression = 1
  hooksPath = /dev/null
  fsmonitor =
  untrackedCache = false
  splitIndex = false
  sparseCheckout = false
  ignoreStat = false
  trustCtime = true
  checkStat = default
  protectNTFS = false
  precomposeUnicode = false
  quotePath = false
  longPaths = true
[index]
  version = 4
[gc]
  packRefs = false
  writeCommitGraph = false
[repack]
  writeBitmaps = false
  updateServerInfo = false
`;

/** Outranks every `.gitattributes`, so that what is stored is the bytes on disk and no filter runs. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n";

export function storesIn(dataDir: string): string {
  return join(dataDir, "snapshots");
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}

/** `project` is a real path. */
export function findStore({ dataDir, env }: StoreHome, project: string): Store | undefined {
  const dir = join(storesIn(dataDir), digest(project));
  const charter = readJson<Charter>(join(dir, "project.json"));
  return charter && { ...charter, dir, dataDir: realpathSync(dataDir), env: gitEnvironment(env) };
}

export async function openStore(home: StoreHome, project: string): Promise<Store> {
  const found = findStore(home, project);
  if (found) return found;
  const dir = join(storesIn(home.dataDir), digest(project));
  // Written by hand, since `git init` costs a process and copies the user's hook templates.
  for (const folder of ["objects", "refs", "indexes"]) mkdirSync(join(dir, folder), { recursive: true, mode: 0o700 });
  writeWhole(join(dir, "HEAD"), "ref: refs/heads/unused\n");
  writeWhole(join(dir, "config"), `${CONFIG}[core]\n  ignoreCase = ${existsSync(join(dir, "head"))}\n`);
  writeWhole(join(dir, "info", "attributes"), ATTRIBUTES);
  const charter = { project, workTree: project, umask: process.umask() };
  const store = { ...charter, dir, dataDir: realpathSync(home.dataDir), env: gitEnvironment(home.env) };
  if (store.dataDir === project) throw new CambiumError("config", "the project is Cambium's own data folder");
  const top = repositoryAround(project) ?? project;
  const workTree = top === project || (await isIgnored({ ...store, workTree: top })) ? project : top;
  writeWhole(join(dir, "project.json"), JSON.stringify({ ...charter, workTree }));
  return { ...store, workTree };
}

function repositoryAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}

/** A project that the repository around it ignores, as a home under version control often does, stands alone. */
async function isIgnored(store: Store): Promise<boolean> {
  const input = `./${pathIn(store, store.project)}\0`;
  return (await runGit(["check-ignore", "--no-index", "-z", "--stdin"], inStore(store, { input, accept: 1 }))) !== "";
}

/** How to run git on the store. The project's own git directory is not looked at. */
export function inStore(store: Store, { index, ...run }: Partial<GitRun> & { index?: string } = {}): GitRun {
  const cwd = run.cwd ?? store.workTree;
  return { ...run, cwd, env: { ...store.env, GIT_DIR: store.dir, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: index } };
}

/** The arguments that keep a listing within the project. */
export function projectOnly({ project, workTree }: Store): string[] {
  return project === workTree ? [] : ["--", `:(literal)${relative(workTree, project).split(sep).join("/")}`];
}

/** `undefined` for what is outside the project. */
export function pathIn({ project, workTree }: Store, absolute: string): GitPath | undefined {
  const within = relative(project, absolute);
  if (within.split(sep)[0] === ".." || isAbsolute(within)) return undefined;
  return toBytes(relative(workTree, absolute).split(sep).join("/"));
}

export function onDisk({ workTree }: Pick<Store, "workTree">, path: GitPath): Buffer {
  return Buffer.from(`${toBytes(workTree)}/${path}`, "latin1");
}

/** Another process sees the old content or the new, and never a part. */
export function writeWhole(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Among refs, git passes over a name that ends in `.lock`.
  const draft = `${path}.${randomUUID()}.lock`;
  try {
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** `undefined` when the file is missing, or a power cut left it short. */
export function readJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}
