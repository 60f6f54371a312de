import { statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { SessionContext, ToolContext } from "@cambium/protocol";
import { sha256 } from "./file-edit.ts";

const FILE_SEEN = "file_seen";

/** Up to this size a version is known by its content, so that a mere `touch` is no change. */
export const MAX_HASHED_BYTES = 4_000_000;

/** The version of one file that the model last read or wrote. */
type FileSeen = { path: string; version: string; call: string };

/** An index over a session's facts. It holds for as long as its `last` is the session's latest, which a rewind ends. */
const indexes = new WeakMap<SessionContext, { versions: Map<string, string>; last: FileSeen | undefined }>();

/** `bytes` is what the file holds now; it may be left out for a file too large to hash. */
export function versionOf(file: string, bytes: Uint8Array | undefined): string {
  if (bytes && bytes.length <= MAX_HASHED_BYTES) return sha256(bytes);
  const { size, mtimeMs } = statSync(file);
  return `${size}@${mtimeMs}`;
}

export async function markSeen({ session, call }: ToolContext, path: string, version: string): Promise<void> {
  const index = indexes.get(session);
  if (index && !isDeepStrictEqual(index.last, session.state.facts[FILE_SEEN])) indexes.delete(session);
  const data: FileSeen = { path, version, call };
  await session.append([{ type: "fact", kind: FILE_SEEN, data }]);
  if (!index) return;
  index.versions.set(path, version);
  index.last = data;
}

/** `unseen` is a file that the model has neither read nor written on this branch of the session. */
export async function standingOf(
  session: SessionContext,
  file: string,
  bytes: Uint8Array,
): Promise<"unseen" | "current" | "stale"> {
  const seen = (await seenVersions(session)).get(file);
  return seen === undefined ? "unseen" : seen === versionOf(file, bytes) ? "current" : "stale";
}

async function seenVersions(session: SessionContext): Promise<ReadonlyMap<string, string>> {
  const latest = session.state.facts[FILE_SEEN];
  const index = indexes.get(session);
  if (index && isDeepStrictEqual(index.last, latest)) return index.versions;
  const versions = new Map<string, string>();
  let last: FileSeen | undefined;
  for await (const fact of latest === undefined ? [] : session.history(["fact"])) {
    if (fact.kind !== FILE_SEEN) continue;
    last = fact.data as FileSeen;
    versions.set(last.path, last.version);
  }
  indexes.set(session, { versions, last });
  return versions;
}
