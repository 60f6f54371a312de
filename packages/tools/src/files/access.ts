import type { Stats } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { type CallScope, CambiumError, formatSize } from "@cambium/protocol";
import { parseDocument } from "./document.ts";
import { explained, failure } from "./failure.ts";
import { hostPath, realPath, requireRegular, type Standpoint, statIfPresent } from "./paths.ts";
import { similarPaths } from "./similar-paths.ts";

/** The largest file that is held in memory, to be edited or returned whole. */
const MAX_WHOLE_BYTES = 50_000_000;

/** The real path behind `path`, if `allowed` accepts it. */
export function bounded(
  from: Standpoint,
  path: string,
  verb: "read" | "write",
  allowed: (file: string) => boolean,
): string {
  if (path.includes("\0")) throw failure("A path cannot contain a NUL character.");
  const given = hostPath(from, path, verb);
  const file = realPath(given);
  if (allowed(file)) return file;
  const link = file === given ? "" : ` It leads to ${file}.`;
  throw failure(`Cannot ${verb} ${path}: it is outside the paths that this call may ${verb}.${link}`);
}

export function locate(scope: CallScope, path: string): Promise<string> {
  return explained("read", path, async () => {
    const file = bounded(scope, path, "read", (real) => scope.bounds.canRead(real));
    if (await statIfPresent(file)) return file;
    throw await missing(scope, path, (real) => scope.bounds.canRead(real));
  });
}

export async function missing(
  from: Standpoint,
  path: string,
  canRead: (file: string) => boolean,
): Promise<CambiumError> {
  if (path.includes("*")) return new CambiumError("not_found", `${path} does not exist. A path takes no wildcards.`);
  const similar = await similarPaths(realPath(from.cwd), realPath(hostPath(from, path)), canRead, from.view);
  const advice = similar.length > 0 ? ` Did you mean ${similar.join(" or ")}?` : "";
  return new CambiumError("not_found", `${path} does not exist.${advice}`);
}

export async function readWhole(file: string, stats: Stats, path: string): Promise<Uint8Array> {
  requireRegular(stats, path);
  if (stats.size <= MAX_WHOLE_BYTES) return readFile(file);
  throw failure(
    `${path} is ${formatSize(stats.size)}, and only files up to ${formatSize(MAX_WHOLE_BYTES)} can be edited or ` +
      "loaded whole. Use a shell command.",
  );
}

export async function readText(scope: CallScope, path: string): Promise<string> {
  const file = await locate(scope, path);
  const document = parseDocument(await explained("read", path, async () => readWhole(file, await stat(file), path)));
  if (!document) throw failure(`${path} is a binary file.`);
  return document.text;
}
