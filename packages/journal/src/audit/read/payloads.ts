import { closeSync, openSync, readSync } from "node:fs";
import { inflateRawSync } from "node:zlib";
import { contentsOf, type Payload, sha256 } from "../frames.ts";
import { readLines } from "../lines.ts";
import type { Frame } from "../records.ts";

const CACHED_FRAMES = 64;

interface Place {
  line: number;
  offset: number;
  length: number;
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
  const counts = new Map<Place, number>();
  const skipped: number[] = [];
  const cache = new Map<Place, Map<string, Buffer>>();
  for (const { number, offset, bytes } of readLines(file)) {
    const contents = contentsOf(bytes);
    const place = { line: number, offset, length: bytes.length };
    if (contents) counts.set(place, contents.length);
    else skipped.push(number);
    for (const [id, size] of contents ?? []) {
      sizes.set(id, size);
      places.set(id, place);
    }
  }

  function inflate({ offset, length }: Place): Map<string, Buffer> {
    const line = Buffer.allocUnsafe(length);
    const fd = openSync(file, "r");
    try {
      readSync(fd, line, 0, length, offset);
    } finally {
      closeSync(fd);
    }
    return unpack(line);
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
      for (const [place, count] of counts) {
        const intact = [...inflate(place)].filter(([id, bytes]) => sha256(bytes) === id);
        yield { line: place.line, intact, whole: intact.length === count };
      }
    },
  };
}

function unpack(line: Buffer): Map<string, Buffer> {
  const unpacked = new Map<string, Buffer>();
  try {
    const { payloads, deflate }: Frame = JSON.parse(line.toString("latin1"));
    const joined = inflateRawSync(Buffer.from(deflate, "base64"));
    let offset = 0;
    for (const [id, bytes] of payloads) {
      unpacked.set(id, joined.subarray(offset, offset + bytes));
      offset += bytes;
    }
  } catch {
    // Its payloads are then reported as missing, by whoever needs them.
  }
  return unpacked;
}
