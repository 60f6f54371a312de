import { randomUUID } from "node:crypto";
import { openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * A descriptor that reads `text` from a file with no name. A pipe would end early, and as if all were well, when
 * Cambium is killed while it writes; half a command can do harm that the whole does not.
 */
export function openInput(directory: string, text: string): number {
  const path = join(directory, randomUUID());
  try {
    writeFileSync(path, text, { flag: "wx", mode: 0o600 });
    return openSync(path, "r");
  } finally {
    rmSync(path, { force: true });
  }
}
