import { StringDecoder } from "node:string_decoder";
import { stripVTControlCharacters } from "node:util";
import type { Spill } from "./spill.ts";

const WHOLE_BYTES = 1024 * 1024;
const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 256 * 1024;

/** A command's output in bounded memory, however much of it there is. */
export interface Capture {
  /** Copies what it keeps, so the chunk may be reused. */
  write(chunk: Buffer): void;
  /** What came since the last `take`. Until the end, half a character waits for its other half. */
  take(ended: boolean): string;
  /** The newest unread output, at most `bytes` of it. It stays unread. */
  peek(bytes: number): string;
  readonly unreadBytes: number;
}

export function createCapture(openSpill: () => Spill): Capture {
  const decoder = new StringDecoder("utf8");
  /** The head, and after it the newest bytes. Whatever lay between them is counted in `size` alone. */
  let kept = Buffer.alloc(0);
  let used = 0;
  let size = 0;
  let spill: Spill | undefined;

  function makeRoom(bytes: number): void {
    if (used + bytes > WHOLE_BYTES) {
      if (!spill) {
        spill = openSpill();
        spill.write(kept.subarray(0, used));
      }
      kept.copyWithin(HEAD_BYTES, used - TAIL_BYTES, used);
      used = HEAD_BYTES + TAIL_BYTES;
    }
    if (used + bytes > kept.length) {
      kept = Buffer.concat([kept.subarray(0, used)], Math.min(WHOLE_BYTES, 2 * (used + bytes)));
    }
  }

  function headAndTail(where: string): string {
    const head = decoder.write(kept.subarray(0, HEAD_BYTES));
    decoder.end();
    const tail = decoder.write(fromCharacter(kept.subarray(used - TAIL_BYTES, used)));
    const gap = `[${size - HEAD_BYTES - TAIL_BYTES} of ${size} bytes are left out here.]`;
    // Said at the end, because the model is shown little more than the two ends.
    return `${head}\n${gap}\n${tail}${tail.endsWith("\n") ? "" : "\n"}[The output was ${size} bytes. ${where}]\n`;
  }

  return {
    write(chunk) {
      for (let at = 0; at < chunk.length; at += HEAD_BYTES) {
        const piece = chunk.subarray(at, at + HEAD_BYTES);
        makeRoom(piece.length);
        spill?.write(piece);
        used += piece.copy(kept, used);
        size += piece.length;
      }
    },
    take(ended) {
      const text = spill ? headAndTail(spill.close()) : decoder.write(kept.subarray(0, used));
      kept = Buffer.alloc(0);
      used = size = 0;
      spill = undefined;
      return withoutEscapes(ended ? text + decoder.end() : text);
    },
    peek(bytes) {
      const newest = kept.subarray(Math.max(0, used - bytes), used);
      return withoutEscapes(new StringDecoder("utf8").write(fromCharacter(newest)));
    },
    get unreadBytes() {
      return size;
    },
  };
}

/** Skips the rest of a character whose start was cut off. */
export function fromCharacter(bytes: Buffer): Buffer {
  let start = 0;
  while (start < 3 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return bytes.subarray(start);
}

export function withoutEscapes(text: string): string {
  return text.includes("\x1b") ? stripVTControlCharacters(text) : text;
}
