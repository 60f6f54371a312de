import { contentsOf, framesOf, sha256 } from "./frames.ts";
import { appendLines, readLines } from "./lines.ts";
import type { Stored } from "./records.ts";
import type { Limits } from "./settings.ts";

/** The writing side of a session's payloads. Each is kept once, however many processes come to write it. */
export interface Store {
  put(bytes: Uint8Array): Stored;
  startTurn(): void;
  /** After a failure the store no longer knows what the file holds, and must be opened again. */
  write(): void;
}

export function openStore(file: string, limits: Limits): Store {
  const known = new Set<string>();
  // A message that a limit keeps out is offered again with every request.
  const hashes = new WeakMap<Uint8Array, string>();
  let unwritten: [string, Uint8Array][] = [];
  let [total, inTurn] = [0, 0];
  for (const line of readLines(file)) {
    for (const [id, bytes] of contentsOf(line.bytes) ?? []) {
      known.add(id);
      total += bytes;
    }
  }

  return {
    put(payload) {
      const bytes = payload.length;
      const id = hashes.get(payload) ?? sha256(payload);
      hashes.set(payload, id);
      if (known.has(id)) return { sha256: id, bytes };
      if (total + bytes > limits.quota_bytes) return { omitted: "quota_bytes", bytes };
      if (inTurn + bytes > limits.turn_bytes) return { omitted: "turn_bytes", bytes };
      known.add(id);
      unwritten.push([id, payload]);
      total += bytes;
      inTurn += bytes;
      return { sha256: id, bytes };
    },
    startTurn() {
      inTurn = 0;
    },
    write() {
      appendLines(file, framesOf(unwritten));
      unwritten = [];
    },
  };
}
