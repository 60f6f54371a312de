import { readFileSync, statSync } from "node:fs";
import { CambiumError, decodeTextFile, messageOf } from "@cambium/protocol";

const MEGABYTE = 1024 * 1024;

/** The text of a file that the user keeps, or `undefined` when there is none. */
export function readUserFile(path: string, maxMegabytes = 1): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > maxMegabytes * MEGABYTE) throw new Error(`it is larger than ${maxMegabytes} MB`);
    return decodeTextFile(readFileSync(path));
  } catch (cause) {
    throw new CambiumError("config", `Cannot read ${path}: ${messageOf(cause)}.`, { cause });
  }
}
