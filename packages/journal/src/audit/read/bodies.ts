import type { Layout } from "../records.ts";
import type { Payloads } from "./payloads.ts";

/** Requests are mostly read in order, each needing the one before it in its own conversation. */
const CACHED_LISTS = 64;

export class MissingPayload extends Error {
  readonly id: string;

  constructor(id: string) {
    super(`payload ${id.slice(0, 12)} is missing or damaged`);
    this.id = id;
  }
}

/** Puts requests together again. Each method throws `MissingPayload` when something that it needs is gone. */
export interface Bodies {
  layout(id: string): Layout;
  /** The hashes of a layout's parts. */
  parts(id: string): readonly string[];
  /** Exactly the bytes that were sent. */
  body(id: string): Buffer;
}

export function readBodies(payloads: Payloads): Bodies {
  const layouts = new Map<string, Layout>();
  const lists = new Map<string, readonly string[]>();

  function payload(id: string): Buffer {
    const bytes = payloads.get(id);
    if (!bytes) throw new MissingPayload(id);
    return bytes;
  }

  function layout(id: string): Layout {
    const found: Layout = layouts.get(id) ?? JSON.parse(payload(id).toString());
    layouts.set(id, found);
    return found;
  }

  function parts(id: string): readonly string[] {
    const cached = lists.get(id);
    if (cached) return cached;
    const { base, parts: items } = layout(id);
    const earlier = base ? parts(base) : [];
    const runs = items.map((item) => {
      if (typeof item === "string") return item;
      return Array.isArray(item) ? earlier.slice(item[0], item[0] + item[1]) : parts(item.layout);
    });
    const list = ([] as string[]).concat(...runs);
    if (lists.size >= CACHED_LISTS) lists.clear();
    lists.set(id, list);
    return list;
  }

  function body(id: string): Buffer {
    const pieces = parts(id).map(payload);
    for (const [index, back, text] of layout(id).markers ?? []) {
      const piece = pieces[index] as Buffer;
      pieces[index] = Buffer.concat([piece.subarray(0, -back), Buffer.from(text), piece.subarray(-back)]);
    }
    return Buffer.concat(pieces);
  }

  return { layout, parts, body };
}
