import { CambiumError, type ErrorCode, errnoOf, type Json, messageOf } from "@cambium/protocol";

/** In bytes, without the line's end. */
export const MAX_FRAME_BYTES = 1024 * 1024;

/** One line from the agent. Those that the journal holds have the `cursor` that `resume` goes on from. */
export type Frame = { type: string; session?: string; run?: string; cursor?: number } & {
  [field: string]: Json | undefined;
};

/** A failure whose code is an errno name. */
export class FrameError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

const ERRNO: Partial<Record<ErrorCode, string>> = {
  config: "EINVAL",
  not_found: "ENOENT",
  session_busy: "EBUSY",
  session_closed: "ESHUTDOWN",
};

export function errnoFor(code: ErrorCode | undefined): string {
  return (code && ERRNO[code]) ?? "EIO";
}

export function errorFrame(error: unknown): Frame {
  const own = errnoOf(error);
  const code = error instanceof CambiumError ? errnoFor(error.code) : /^E[A-Z]+$/.test(own) ? own : "EIO";
  return { type: "error", code, message: messageOf(error) };
}

/** The frame as a line. One that is over the limit loses the end of its longest field, and says so. */
export function encodeFrame(frame: Frame): string {
  const line = JSON.stringify(frame);
  if (Buffer.byteLength(line) <= MAX_FRAME_BYTES) return `${line}\n`;
  const sizeOf = (value: Json | undefined): number => JSON.stringify(value)?.length ?? 0;
  const [name, value] = Object.entries(frame).reduce((a, b) => (sizeOf(b[1]) > sizeOf(a[1]) ? b : a));
  const shorter = typeof value === "string" ? value.slice(0, value.length >> 1).toWellFormed() : {};
  return encodeFrame({ ...frame, [name]: shorter, truncated: true });
}

export interface LineReader {
  push(chunk: Buffer): void;
  /** A last line needs no line end. */
  end(): void;
}

/** Splits bytes into lines. One over the limit is reported as soon as it gets there, and skipped without being kept. */
export function createLineReader(onLine: (line: Buffer) => void, onOversize: () => void): LineReader {
  let pieces: Buffer[] = [];
  let size = 0;

  function add(piece: Buffer): void {
    if (size > MAX_FRAME_BYTES) return;
    size += piece.length;
    if (size <= MAX_FRAME_BYTES) pieces.push(piece);
    else {
      pieces = [];
      onOversize();
    }
  }

  function end(): void {
    const line = Buffer.concat(pieces);
    [pieces, size] = [[], 0];
    if (line.length > 0) onLine(line);
  }

  return {
    push(chunk) {
      let start = 0;
      for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, start)) {
        add(chunk.subarray(start, at));
        end();
        start = at + 1;
      }
      add(chunk.subarray(start));
    },
    end,
  };
}
