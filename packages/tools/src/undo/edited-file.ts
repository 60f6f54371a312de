import { lstat, readFile } from "node:fs/promises";
import { errnoOf } from "@cambium/protocol";
import { type FileEdit, sha256 } from "../files/file-edit.ts";
import { realPath } from "../files/paths.ts";

/** What is now at the path of an edit. `other` is a folder, or a link that would lead a write somewhere else. */
export type Present = { kind: "file"; bytes: Buffer; mode: number } | { kind: "missing" } | { kind: "other" };

/** More than any file tool writes, so such a file has certainly changed. */
const LARGEST = 1024 ** 3;

export async function presentAt(path: string): Promise<Present> {
  try {
    if (realPath(path) !== path) return { kind: "other" };
    const stats = await lstat(path);
    if (!stats.isFile() || stats.size > LARGEST) return { kind: "other" };
    return { kind: "file", bytes: await readFile(path), mode: stats.mode };
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return { kind: "missing" };
    if (["ENOTDIR", "ELOOP"].includes(errnoOf(error))) return { kind: "other" };
    throw error;
  }
}

export function isAs(present: Present, hash: FileEdit["before"]): boolean {
  return present.kind === "file" ? sha256(present.bytes) === hash : present.kind === "missing" && hash === null;
}
