import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFilesIn, type Dirs } from "./locations.ts";

/** A file of a project that can loosen or start things. */
export interface ProjectFile {
  root: string;
  file: string;
  /** The file's text, exactly as it was judged and applied. */
  text: string;
  trusted: boolean;
}

export interface Project {
  root: string;
  /** The configuration file, or `.mcp.json` in a project that has nothing else. */
  file: string;
  files: readonly ProjectFile[];
  /** Whether all of its files are. */
  trusted: boolean;
}

/**
 * One record a file, outside the project, so that no project can trust itself and no two processes rewrite one list.
 * Links inside the project are not followed, or a clone could borrow the trust that another project's file has.
 */
export function recordOf(dirs: Dirs, root: string, file: string): string {
  return join(dirs.data, "trust", hash("sha256", realpathSync(root) + file.slice(root.length)));
}

export function judgeFile(dirs: Dirs, root: string, file: string, text: string): ProjectFile {
  const record = recordOf(dirs, root, file);
  return { root, file, text, trusted: existsSync(record) && readFileSync(record, "utf8") === hash("sha256", text) };
}

export function projectOf(files: readonly ProjectFile[]): Project | undefined {
  const [first] = files;
  return first && { root: first.root, file: first.file, files, trusted: files.every((file) => file.trusted) };
}

/** Trusts this content in this place. Any change to a file ends the trust in it. */
export function trustProject(dirs: Dirs, { files }: Project): void {
  for (const { root, file, text } of files) {
    const record = recordOf(dirs, root, file);
    mkdirSync(dirname(record), { recursive: true, mode: 0o700 });
    writeFileSync(record, hash("sha256", text), { mode: 0o600 });
  }
}

export function revokeTrust(dirs: Dirs, { files }: Project): void {
  for (const { root, file } of files) rmSync(recordOf(dirs, root, file), { force: true });
}

/** Differs once a project's configuration, or the trust in it, has changed. It reads no file. */
export function projectStamp(dirs: Dirs, root: string): string {
  return configFilesIn(join(root, ".cambium"))
    .flatMap((file) => [file, recordOf(dirs, root, file)])
    .map((path) => statSync(path, { throwIfNoEntry: false }))
    .map((stats) => stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`)
    .join();
}
