import { open } from "node:fs/promises";
import { decodeLine, type Encoding } from "./encoding.ts";

const CHUNK_BYTES = 1 << 18;
const [LF, CR] = [0x0a, 0x0d];

export interface Line {
  number: number;
  /** Its start, when `cut`. */
  text: string;
  cut: boolean;
  /** The length of the whole line. */
  bytes: number;
}

export interface LineWindow {
  /** The number of the first line to give. */
  from: number;
  /** How much of each line to pass over, and then to keep. */
  skipBytes: number;
  keepBytes: number;
}

/** A file's bytes from `start`. One buffer is reused, so a chunk is valid only until the next is asked for. */
export async function* fileChunks(file: string, start: number, signal: AbortSignal): AsyncGenerator<Buffer> {
  await using handle = await open(file);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let at = start; ; ) {
    signal.throwIfAborted();
    const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES, at);
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
    at += bytesRead;
  }
}

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Turns UTF-16 into UTF-8 and leaves other bytes as they are. */
export async function* transcoded(chunks: Chunks, { name }: Encoding): AsyncGenerator<Buffer> {
  const decoder = name === "utf-8" ? undefined : new TextDecoder(name);
  for await (const chunk of chunks) yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
}

/** Calls `take` with each line of a window until it returns false. Resolves to the number of lines passed. */
export async function scanLines(chunks: Chunks, window: LineWindow, take: (line: Line) => boolean): Promise<number> {
  const kept = Buffer.allocUnsafe(window.keepBytes);
  let separator: number | undefined;
  let [number, length, lastByte] = [1, 0, 0];
  const finish = (ended: boolean): boolean => {
    const bytes = ended && length > 0 && lastByte === CR ? length - 1 : length;
    const rest = Math.max(0, bytes - window.skipBytes);
    const cut = rest > window.keepBytes;
    const text = decodeLine(kept.subarray(0, Math.min(rest, window.keepBytes)), cut || window.skipBytes > 0);
    return take({ number, text, cut, bytes });
  };

  for await (const chunk of chunks) {
    separator ??= chunk.includes(LF) || !chunk.subarray(0, -1).includes(CR) ? LF : CR;
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(separator, start);
      const end = found < 0 ? chunk.length : found;
      if (number >= window.from && end > start) {
        const first = start + Math.max(0, window.skipBytes - length);
        const target = Math.max(0, length - window.skipBytes);
        if (first < end && target < kept.length) chunk.copy(kept, target, first, end);
        lastByte = chunk[end - 1] ?? 0;
      }
      length += end - start;
      if (found < 0) break;
      if (number >= window.from && !finish(true)) return number;
      number++;
      length = 0;
      start = found + 1;
    }
  }
  if (length === 0) return number - 1;
  if (number >= window.from) finish(false);
  return number;
}

/** Up to `length` bytes of a file from `start`. */
export async function readRange(file: string, start: number, length: number): Promise<Buffer> {
  await using handle = await open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, start);
  return buffer.subarray(0, bytesRead);
}
