import { closeSync, openSync, readSync } from "node:fs";
import { contentsOf, type Payload, sha256, unpack } from "../frames.ts";
import { readLines } from "../lines.ts";
import type { Frame } from "../records.ts";

const CACHED_FRAMES = 64;

interface Place {
  line: number;
  offset: number;
  length: number;
  contents: Frame["payloads"];
}

/** The reading side of a session's payloads. Whatever it returns has been checked against its hash. */
export interface Payloads {
  /** The size of each payload that the file claims to hold. */
  sizes: ReadonlyMap<string, number>;
  /** The lines that are torn. */
  skipped: number[];
  get(id: string): Buffer | undefined;
  /** Each frame with those of its payloads that are intact. */
  frames(): Iterable<{ line: number; intact: Payload[]; whole: boolean }>;
}

export function readPayloads(file: string): Payloads {
  const sizes = new Map<string, number>();
  const places = new Map<string, Place>();
  const all: Place[] = [];
  const skipped: number[] = [];
  const cache = new Map<Place, Map<string, Buffer>>();
  for (const { number, offset, bytes } of readLines(file)) {
    const contents = contentsOf(bytes);
    if (!contents) {
      skipped.push(number);
      continue;
    }
    const place = { line: number, offset, length: bytes.length, contents };
    all.push(place);
    for (const [id, size] of contents) {
      sizes.set(id, size);
      places.set(id, place);
    }
  }

  function inflate({ offset, length, contents }: Place): Map<string, Buffer> {
    const line = Buffer.allocUnsafe(length);
    const fd = openSync(file, "r");
    try {
      readSync(fd, line, 0, length, offset);
    } finally {
      closeSync(fd);
    }
    return unpack(line, contents);
  }

  return {
    sizes,
    skipped,
    get(id) {
      const place = places.get(id);
      if (!place) return undefined;
      if (cache.size >= CACHED_FRAMES) cache.clear();
      const frame = cache.get(place) ?? inflate(place);
      cache.set(place, frame);
      const bytes = frame.get(id);
      return bytes && sha256(bytes) === id ? bytes : undefined;
    },
    *frames() {
      for (const place of all) {
        const intact = [...inflate(place)].filter(([id, bytes]) => sha256(bytes) === id);
        yield { line: place.line, intact, whole: intact.length === place.contents.length };
      }
    },
  };
}
