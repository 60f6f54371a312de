import { existsSync, lstatSync } from "node:fs";
import { realPath } from "../../files/paths.ts";
import type { CaptureOptions } from "./capture.ts";
import { foldersOf } from "./git.ts";
import { onDisk, pathIn, type Store } from "./layout.ts";
import type { Snapshot } from "./snapshot.ts";

/** They go on git's command line. */
const MOST_PATHS = 100;

/**
 * Where only these files were written, a closing snapshot need look no further. That is quicker, and what the user
 * saved elsewhere meanwhile stays theirs.
 */
export function narrowedTo(
  files: ReadonlySet<string> | undefined,
  { store, snapshot }: { store: Store; snapshot: Snapshot },
): CaptureOptions["narrowed"] {
  if (!files || files.size > MOST_PATHS || snapshot.partial) return undefined;
  try {
    const real = [...files].map((file) => realPath(file));
    // A hard link's other names changed too, and a folder has several links as well.
    if (real.some((file) => (lstatSync(file, { throwIfNoEntry: false })?.nlink ?? 1) > 1)) return undefined;
    const paths = real.flatMap((file) => pathIn(store, file) ?? []);
    // Git does not look for a named path inside a nested repository.
    const nested = paths.flatMap(foldersOf).some((folder) => existsSync(onDisk(store, `${folder}/.git`)));
    return nested || paths.length === 0 || paths.includes("") ? undefined : { since: snapshot, paths };
  } catch {
    return undefined;
  }
}
