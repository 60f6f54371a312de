import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { type Dirs, keysOf, loadConfig, parseConfig, valueAt } from "@cambium/config";
import { restoreJournal } from "@cambium/journal";
import { createBackup, type Manifest, type Part, restoreBackup, verifyBackup } from "@cambium/journal/backup";
import { realPath } from "@cambium/policy";
import { CambiumError, decodeTextFile, isWithin, resolvePath } from "@cambium/protocol";
import { settings } from "../settings.ts";
import type { Surroundings } from "../surroundings.ts";
import { lockBot } from "./database.ts";
import { SCHEMAS } from "./migrations.ts";
import { workspaceOf } from "./options.ts";

/** Locks and wake files belong to the processes that run now, and a backup of backups only grows. */
const TRANSIENT =
  /^(backups|locks|secrets\/locks|\.restoring-\w+|[^/]+\.(lock|lock-journal|wake|bak)|\w+\.db\.replaced-[^/]+)$/;
const CONFIG_FILE = /^config\.(json|ya?ml)$/;

export interface BackupReport {
  folder: string;
  files: number;
  bytes: number;
  /** Files that were deleted while the backup ran. */
  missed: string[];
}

export interface RestoreReport {
  /** The folders and files that were put back. */
  restored: string[];
  /** Where what was replaced is kept, if anything was. */
  aside: string | undefined;
}

/** Backs up the data folder, the workspace and the configuration, whether or not the bot is running. */
export async function backUpBot(surroundings: Surroundings, to?: string): Promise<BackupReport> {
  const { data, workspace, config } = foldersOf(surroundings);
  const databases = databasesIn(data);
  if (databases.length === 0)
    throw new CambiumError("config", `${data} holds no database to back up. Set CAMBIUM_HOME to the bot's home.`);
  const backups = join(data, "backups");
  const folder = realPath(to === undefined ? join(backups, stamp()) : resolvePath(surroundings.cwd, to));
  if ([data, workspace, config].some((held) => isWithin(held, folder)) && !isWithin(realPath(backups), folder))
    throw new CambiumError("config", `${folder} is inside what is backed up. Name a folder elsewhere, or none.`);

  const part = (root: string, leaveOut?: (path: string) => boolean): Part => ({
    folder: root,
    leaveOut: (path) => [data, workspace, config].includes(join(root, path)) || leaveOut?.(path) === true,
  });
  const { userFile } = surroundings.config;
  // One folder may hold both, and the home that it is restored to may keep them apart.
  const beside = config === data ? await besideConfig(surroundings, config) : undefined;
  const isConfig = (path: string): boolean =>
    beside?.some((own) => isWithin(own, join(config, path)) || isWithin(join(config, path), own)) ?? true;
  const parts: Record<string, Part> = {
    data: part(data, (path) => TRANSIENT.test(path) || CONFIG_FILE.test(path) || !!beside?.includes(join(data, path))),
    ...(workspace !== data && { workspace: part(workspace) }),
    config: part(config, (path) => CONFIG_FILE.test(path) || !isConfig(path)),
    ...(userFile && { settings: onlyFile(realPath(userFile)) }),
  };
  const { manifest, missed } = await createBackup({ parts, databases, to: folder });
  const files = Object.values(manifest.parts).flatMap((items) => items.filter((item) => item.type === "file"));
  return { folder, files: files.length, bytes: files.reduce((sum, { bytes }) => sum + bytes, 0), missed };
}

/**
 * Restores a backup, or the copy of one database that an upgrade made. It is refused while a bot runs, and without
 * `force` when it would replace anything.
 */
export async function restoreBot(surroundings: Surroundings, backup: string, force = false): Promise<RestoreReport> {
  const from = resolvePath(surroundings.cwd, backup);
  const isFile = statSync(from, { throwIfNoEntry: false })?.isFile();
  const release = lockBot(dirsOf(surroundings));
  return (isFile ? restoreDatabase : restoreFolder)(surroundings, from, force).finally(release);
}

async function restoreDatabase(surroundings: Surroundings, from: string, force: boolean): Promise<RestoreReport> {
  const [name, latest] = [...SCHEMAS].find(([name]) => basename(from).startsWith(name)) ?? [];
  if (name === undefined)
    throw new CambiumError("config", `${from} is not a backup. Name the folder that "cambium-bot db backup" printed.`);
  const file = join(dirsOf(surroundings).data, name);
  if (existsSync(file) && !force)
    throw new CambiumError("failed", `Restoring would replace ${file}, so nothing was changed. Add --force to go on.`);
  return { restored: [file], aside: await restoreJournal(file, from, latest) };
}

async function restoreFolder(surroundings: Surroundings, from: string, force: boolean): Promise<RestoreReport> {
  const manifest = await verifyBackup(from);
  refuseNewer(from, manifest);
  // The configuration says where the workspace goes, so it comes first. One that the home has already is this machine's.
  const config = surroundings.config.userFile ? undefined : restoreSettings(from, manifest, dirsOf(surroundings));
  try {
    const folders = foldersOf(surroundings);
    if (config) folders.workspace = (await workspaceNamedIn(config, surroundings)) ?? folders.workspace;
    const { data, workspace } = folders;
    const aside = join(data, "backups", `replaced-${stamp()}`);
    const replaced = await restoreBackup({ from, manifest, folders, databases: databasesIn(data), aside, force });
    return { restored: [data, workspace, ...(config ? [config] : [])], aside: replaced.length > 0 ? aside : undefined };
  } catch (error) {
    if (config) rmSync(config);
    throw error;
  }
}

/** The rest of the file cannot be read yet: it may name files that have still to be restored. */
async function workspaceNamedIn(file: string, { cwd, env }: Surroundings): Promise<string | undefined> {
  const { values } = await loadConfig({ workspace_dir: settings.workspace_dir }, { cwd, env, file });
  return values.workspace_dir && realPath(values.workspace_dir);
}

/** What is looked for in the configuration's folder: by its usual name, or by a relative path in the file. */
async function besideConfig({ config: { userFile } }: Surroundings, folder: string): Promise<string[]> {
  const own = userFile !== undefined && realPath(dirname(userFile)) === folder;
  const written = own ? await parseConfig(userFile, decodeTextFile(readFileSync(userFile))) : {};
  const named = keysOf(settings)
    .filter(({ rules }) => rules.paths || rules.textOrFile)
    .map(({ path }) => valueAt(written, path))
    .flatMap((value) => (typeof value === "object" && value !== null ? Object.values(value) : [value]))
    .filter((value) => typeof value === "string" && !isAbsolute(value));
  return ["providers.json", "route", "commands", ...named]
    .map((path) => resolvePath(folder, path))
    .filter((path) => path !== folder && isWithin(folder, path));
}

function restoreSettings(from: string, { parts }: Manifest, dirs: Dirs): string | undefined {
  const name = parts.settings?.[0]?.path;
  if (name === undefined) return undefined;
  const file = join(dirs.config, /\.ya?ml$/.test(name) ? "config.yaml" : "config.json");
  mkdirSync(dirs.config, { recursive: true, mode: 0o700 });
  copyFileSync(join(from, "settings", name), file, constants.COPYFILE_EXCL);
  return file;
}

function refuseNewer(from: string, { parts }: Manifest): void {
  for (const item of parts.data ?? []) {
    if (item.type === "file" && (item.schema ?? 0) > (SCHEMAS.get(item.path) ?? Number.POSITIVE_INFINITY))
      throw new CambiumError(
        "failed",
        `${from} was made by a newer Cambium, so nothing was restored. Upgrade Cambium.`,
      );
  }
}

function onlyFile(file: string): Part {
  return { folder: dirname(file), leaveOut: (path) => path !== basename(file) };
}

function foldersOf(surroundings: Surroundings): Record<"data" | "workspace" | "config", string> {
  const dirs = dirsOf(surroundings);
  const workspace = workspaceOf({ config: surroundings.config, dirs });
  return { data: realPath(dirs.data), workspace: realPath(workspace), config: realPath(dirs.config) };
}

function dirsOf({ dirs }: Surroundings): Dirs {
  if (!dirs) throw new CambiumError("config", "A bot without a home keeps nothing on disk. Give it a home.");
  return dirs;
}

function databasesIn(data: string): string[] {
  const names = existsSync(data) ? readdirSync(data) : [];
  return names.filter((name) => name.endsWith(".db")).map((name) => join(data, name));
}

function stamp(): string {
  return new Date().toISOString().replaceAll(":", "-");
}
