import { closeSync, constants, openSync, readSync } from "node:fs";
import { MAX_FILE_BYTES } from "../reader.ts";

const DASH = 0x2d;
const CLOSING = Buffer.from("\n---\n");
let shared: Buffer | undefined;

/**
 * The front matter of a plain UTF-8 file, without a stat, an allocation or the decoding of its body, which are most
 * of the cost of finding hundreds of skills. Any other file gives `undefined`, and is for `readText` to judge.
 */
export function plainFrontMatter(path: string): string | undefined {
  shared ??= Buffer.allocUnsafeSlow(MAX_FILE_BYTES + 1);
  let file: number | undefined;
  try {
    // Without O_NONBLOCK, opening a pipe would wait for ever.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const bytes = shared.subarray(0, readSync(file, shared, 0, shared.length, 0));
    const closing = bytes[0] === DASH && bytes.length <= MAX_FILE_BYTES ? bytes.indexOf(CLOSING) : -1;
    if (closing === -1 || bytes.includes(0)) return undefined;
    const text = bytes.toString("utf8", 0, closing + CLOSING.length);
    return /[\ufffd\r]/.test(text) ? undefined : text;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
