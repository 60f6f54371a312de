import { join } from "node:path";
import { makeDirectory } from "../tree/files.ts";
import { guarded } from "../tree/guarded.ts";
import { sharedSpace, type Tree } from "../tree/layout.ts";

export const QUEUE_FOLDERS = ["inbox", "pending", "lease", "claimed", "done", "failed"] as const;

/** Gives a space its `data/` and its queue, where it lacks them, and returns its path. */
export function openSpace(tree: Tree, name: string): string {
  const space = sharedSpace(tree, name);
  makeDirectory(join(space, "data"));
  for (const folder of QUEUE_FOLDERS) guarded(space, "queue", folder).make();
  return space;
}
