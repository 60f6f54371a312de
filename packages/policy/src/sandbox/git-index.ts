import { createHash } from "node:crypto";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "@cambium/protocol";
import { entryAt, insideAny } from "./paths.ts";
import type { Repository } from "./repository.ts";

const HEADER_BYTES = 12;
const HASH_BYTES = 20;
/** Where an entry's flags are: after its times, identity, size and hash. */
const FLAGS_AT = 40 + HASH_BYTES;
const ASSUME_UNCHANGED = 0x8000;
const EXTENDED = 0x4000;
const NAME_LENGTH = 0x0fff;

/** A file to show in place of another. */
export interface Substitute {
  at: string;
  from: string;
}

/**
 * `git diff` gives up altogether when one tracked file cannot be read. So programs see a copy of the index in which
 * hidden files are assumed unchanged. Git is not asked to make it, since it would run the repository's filters.
 */
export function createIndexSubstitute(
  { root, gitDirectories: [gitDirectory = ""] }: Repository,
  directory: string,
): (hidden: readonly string[]) => Substitute | undefined {
  const at = join(gitDirectory, "index");
  const from = join(directory, `index-${Math.random().toString(36).slice(2)}`);
  let last: { key: string; needed: boolean } | undefined;

  return (hidden) => {
    const names = hidden.filter((path) => isWithin(root, path)).map((path) => relative(root, path));
    const entry = names.length > 0 ? entryAt(at) : undefined;
    if (!entry?.isFile()) return undefined;
    const key = JSON.stringify([entry.ino, entry.ctimeMs, names]);
    if (last?.key !== key) {
      const marked = assumingUnchanged(readFileSync(at), names);
      if (marked) {
        writeFileSync(`${from}.new`, marked);
        renameSync(`${from}.new`, from);
      }
      last = { key, needed: marked !== undefined };
    }
    return last.needed ? { at, from } : undefined;
  };
}

/** `undefined` when none of the names is tracked, or the index is not of the usual kind: version 2 or 3, with SHA-1. */
function assumingUnchanged(index: Buffer, names: readonly string[]): Buffer | undefined {
  const end = index.length - HASH_BYTES;
  if (end < HEADER_BYTES || ![2, 3].includes(index.readUInt32BE(4))) return undefined;
  if (!names.some((name) => index.includes(name))) return undefined;
  let marked = false;
  let at = HEADER_BYTES;
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    if (at + FLAGS_AT >= end) return undefined;
    const flags = index.readUInt16BE(at + FLAGS_AT);
    const nameAt = at + FLAGS_AT + (flags & EXTENDED ? 4 : 2);
    const nameEnd = index.indexOf(0, nameAt);
    if (Math.min(nameEnd - nameAt, NAME_LENGTH) !== (flags & NAME_LENGTH)) return undefined;
    if (insideAny(index.toString("utf8", nameAt, nameEnd), names)) {
      index.writeUInt16BE(flags | ASSUME_UNCHANGED, at + FLAGS_AT);
      marked = true;
    }
    // At least one NUL ends the name and pads the entry to eight bytes.
    at += (nameEnd - at + 8) & ~7;
  }
  createHash("sha1").update(index.subarray(0, end)).digest().copy(index, end);
  return marked ? index : undefined;
}
