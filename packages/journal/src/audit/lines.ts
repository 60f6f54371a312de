import { closeSync, fchmodSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { errnoOf } from "@cambium/protocol";

const NEWLINE = 10;
const CHUNK_BYTES = 2 ** 20;

/**
 * Appends whole lines to a private file, first ending a line that a crash left torn.
 * The file is opened each time, so that one which was removed or replaced is never written to unseen.
 */
export function appendLines(file: string, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const fd = openSync(file, "a+", 0o600);
  try {
    const { size, mode } = fstatSync(fd);
    if (mode & 0o077) fchmodSync(fd, 0o600);
    const last = Buffer.of(NEWLINE);
    if (size > 0) readSync(fd, last, 0, 1, size - 1);
    writeFileSync(fd, `${last[0] === NEWLINE ? "" : "\n"}${lines.join("\n")}\n`);
  } finally {
    closeSync(fd);
  }
}

export interface Line {
  /** From 1. */
  number: number;
  offset: number;
  bytes: Buffer;
}

/** The lines of a file that are not empty. A file that does not exist has none. */
export function* readLines(file: string): Generator<Line> {
  let fd: number;
  try {
    fd = openSync(file, "r");
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return;
    throw error;
  }
  try {
    let [number, offset, room] = [0, 0, CHUNK_BYTES];
    for (;;) {
      const buffer = Buffer.allocUnsafe(room);
      const chunk = buffer.subarray(0, readSync(fd, buffer, 0, room, offset));
      let from = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
        number++;
        if (end > from) yield { number, offset: offset + from, bytes: chunk.subarray(from, end) };
        from = end + 1;
      }
      offset += from;
      if (chunk.length < room) {
        if (from < chunk.length) yield { number: number + 1, offset, bytes: chunk.subarray(from) };
        return;
      }
      room = from === 0 ? room * 2 : CHUNK_BYTES;
    }
  } finally {
    closeSync(fd);
  }
}
