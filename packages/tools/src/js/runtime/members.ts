import fs from "node:fs";
import { join } from "node:path";

/** In a monorepo, a dependency may be installed only beside the package that needs it, such as `packages/app`. */
export function memberLibraries(cwd: string): string[] {
  return fs
    .globSync(["*/node_modules", "*/*/node_modules"], { cwd })
    .filter((folder) => !folder.startsWith("node_modules"))
    .sort()
    .map((folder) => join(cwd, folder));
}
