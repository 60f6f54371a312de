import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { CambiumError, decodeTextFile, errnoOf, messageOf } from "@cambium/protocol";

export const MAX_TEXT_BYTES = 1024 * 1024;

function isMissing(error: unknown): boolean {
  return errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR";
}

/** A small text file as a person may have saved it, or `undefined` when there is none. */
export function readText(path: string): string | undefined {
  try {
    const stats = fs.statSync(path);
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_TEXT_BYTES) throw new Error("it is larger than 1 MiB");
    return decodeTextFile(fs.readFileSync(path));
  } catch (cause) {
    if (isMissing(cause)) return undefined;
    throw new CambiumError("config", `Cannot read ${path}: ${messageOf(cause)}.`, { cause });
  }
}

/** A control file's lines, trimmed and numbered, without blank ones and `#` comments. */
export function linesOf(content: string | undefined): { text: string; line: number }[] {
  return (content ?? "")
    .split("\n")
    .map((text, index) => ({ text: text.trim(), line: index + 1 }))
    .filter(({ text }) => text && !text.startsWith("#"));
}

/** The value of a file that holds only one. */
export function readValue(path: string): string | undefined {
  return linesOf(readText(path))[0]?.text;
}

/** A directory's names in order, without hidden ones. A missing directory has none. */
export function namesIn(directory: string): string[] {
  try {
    return fs
      .readdirSync(directory)
      .filter((name) => !name.startsWith("."))
      .sort();
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

export function makeDirectory(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Has `make` build something under a hidden name, then renames it to `path`: a reader sees all of it or none. */
export function publish(path: string, make: (draft: string) => void): void {
  makeDirectory(dirname(path));
  const draft = join(dirname(path), `.${basename(path)}.${crypto.randomUUID()}`);
  try {
    make(draft);
    fs.renameSync(draft, path);
  } finally {
    fs.rmSync(draft, { force: true, recursive: true });
  }
}

/** Replaces a file in one step. Unless `mode` is given, it keeps the one it had. */
export function writeFile(path: string, content: string | Uint8Array, mode?: number): void {
  publish(path, (draft) => {
    const before = fs.lstatSync(path, { throwIfNoEntry: false });
    fs.writeFileSync(draft, content, { mode: 0o600, flag: "wx" });
    fs.chmodSync(draft, mode ?? (before?.isFile() ? before.mode & 0o777 : 0o600));
  });
}

export function writeLink(path: string, target: string): void {
  publish(path, (draft) => fs.symlinkSync(target, draft));
}
