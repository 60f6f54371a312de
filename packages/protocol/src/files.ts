import { homedir, userInfo } from "node:os";
import { resolve, sep } from "node:path";

export interface FileChange {
  /** Lines in the file as it now is. */
  lines: number;
  /** A unified diff. */
  diff: string;
}

/** `file` is the absolute path, with links resolved. */
export type ByteChange = (bytes: Uint8Array | undefined, file: string) => Uint8Array | Promise<Uint8Array>;

export interface UpdateOptions {
  /** Everything but the write happens. */
  dryRun?: boolean;
  /** Does the write itself, once it has been checked and recorded. */
  store?(file: string, bytes: Uint8Array): Promise<void>;
}

/** The file system within a call's bounds. Paths are relative to the project, or absolute. */
export interface Files {
  /** The absolute path on the host. */
  resolve(path: string): string;
  /** An absolute path is the host's here, also in a session that has a view. */
  canRead(path: string): boolean;
  /** Decoded text, whatever the file's encoding. */
  read(path: string): Promise<string>;
  /** Atomic and undoable; keeps the file's encoding, line endings, mode and links. */
  write(path: string, content: string): Promise<FileChange>;
  /** The path with its links resolved, for a tool that opens it itself. Rejects when it is missing or out of bounds. */
  locate(path: string): Promise<string>;
  /**
   * What `write` stands on: replaces a file's bytes with what `change` makes of them (`undefined` for a new file).
   * If `change` throws, nothing is written.
   */
  update(path: string, change: ByteChange, options?: UpdateOptions): Promise<FileChange>;
}

/** The user's home. Node takes an empty `HOME` at its word, which would put the user's own files in the project. */
export function homeOf(env: Readonly<Record<string, string | undefined>> = {}): string {
  return env.HOME || homedir() || userInfo().homedir;
}

/** How every part of Cambium reads a path, so that the gate judges the same file that a tool then opens. */
export function resolvePath(cwd: string, path: string): string {
  return resolve(cwd, /^~($|[/\\])/.test(path) ? homeOf() + path.slice(1) : path);
}

/** Whether `path` is `root` or lies below it, by whole names. Both are absolute and normalised; no link is followed. */
export function isWithin(root: string, path: string): boolean {
  return path.startsWith(root) && (path.length === root.length || path[root.length] === sep || root.endsWith(sep));
}
