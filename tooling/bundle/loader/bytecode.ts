import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { DIST } from "./chunks.ts";

/** Bytecode is good for one build of V8 only. A chunk's name holds the hash of its text, so no file here goes stale. */
export const BYTECODE = join(DIST, "bytecode", `${process.version}-${process.platform}-${process.arch}`);
/** Where it is made, to take the other's place when it is whole. */
export const UNFINISHED = `${BYTECODE}.part`;

/** V8 does not check bytecode for damage, and crashes on it. So each file ends in a checksum. */
const CHECKSUM_BYTES = 4;

export function writeBytecode(chunk: string, bytecode: Buffer): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytecode));
  writeFileSync(join(UNFINISHED, chunk), Buffer.concat([bytecode, checksum]));
}

/** Gives nothing for a file that is missing or damaged. */
export function readBytecode(chunk: string): Buffer | undefined {
  try {
    const file = readFileSync(join(BYTECODE, chunk));
    const bytecode = file.subarray(0, -CHECKSUM_BYTES);
    return bytecode.length > 0 && crc32(bytecode) === file.readUInt32LE(bytecode.length) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}
