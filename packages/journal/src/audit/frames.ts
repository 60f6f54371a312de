import { hash } from "node:crypto";
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import type { Frame } from "./records.ts";

/** Reading one payload inflates its whole frame. */
const FRAME_BYTES = 2 ** 18;
const DATA_FIELD = ',"deflate":"';

export type Payload = readonly [sha256: string, bytes: Uint8Array];

export function sha256(bytes: Uint8Array | string): string {
  return hash("sha256", bytes);
}

/** Payloads as lines of the payload file. */
export function framesOf(payloads: Iterable<Payload>): string[] {
  const groups: Payload[][] = [];
  let room = 0;
  for (const payload of payloads) {
    if (room <= 0) {
      groups.push([]);
      room = FRAME_BYTES;
    }
    groups.at(-1)?.push(payload);
    room -= payload[1].length;
  }
  return groups.map((group) => {
    const frame: Frame = {
      payloads: group.map(([id, { length }]) => [id, length]),
      deflate: deflateRawSync(Buffer.concat(group.map(([, bytes]) => bytes))).toString("base64"),
    };
    return JSON.stringify(frame);
  });
}

/** What a frame holds, read without inflating it, or `undefined` if a crash tore it or left zeros in it. */
export function contentsOf(line: Buffer): Frame["payloads"] | undefined {
  const end = line.indexOf(DATA_FIELD);
  if (end < 0 || line.toString("latin1", line.length - 2) !== '"}' || line.includes(0)) return undefined;
  try {
    const { payloads } = JSON.parse(`${line.toString("latin1", 0, end)}}`);
    return Array.isArray(payloads) && payloads.every(Array.isArray) ? (payloads as Frame["payloads"]) : undefined;
  } catch {
    return undefined;
  }
}

/** The payloads of a frame, not yet checked against their hashes. One that cannot be inflated has none. */
export function unpack(line: Buffer, contents: Frame["payloads"]): Map<string, Buffer> {
  const unpacked = new Map<string, Buffer>();
  try {
    const data = line.toString("latin1", line.indexOf(DATA_FIELD) + DATA_FIELD.length, line.length - 2);
    // One buffer of the right size: a view of a long session inflates thousands of small frames.
    const chunkSize = contents.reduce((sum, [, bytes]) => sum + bytes, constants.Z_MIN_CHUNK);
    const joined = inflateRawSync(Buffer.from(data, "base64"), { chunkSize });
    let offset = 0;
    for (const [id, bytes] of contents) {
      unpacked.set(id, joined.subarray(offset, offset + bytes));
      offset += bytes;
    }
  } catch {
    // Its payloads are then reported as missing, by whoever needs them.
  }
  return unpacked;
}
