import type { Sending } from "@cambium/protocol";
import type { Layout, Omission, Stored } from "./records.ts";
import type { Store } from "./store.ts";

/** Rebuilding a request reads at most this many layouts, and a damaged one spoils no more than these. */
const LONGEST_CHAIN = 256;
/** A whole list is stored in blocks, so that the next whole list shares all of them but the last. */
const BLOCK_PARTS = 32;

interface Previous {
  layout: string;
  parts: readonly Uint8Array[];
  hashes: string[];
  chain: number;
}

class Omitted extends Error {
  readonly limit: Omission;

  constructor(limit: Omission) {
    super(limit);
    this.limit = limit;
  }
}

/** Stores one conversation's requests, each as its difference from the last. Only new parts are hashed. */
export function requestWriter(store: Store): (sending: Sending) => Stored {
  let previous: Previous | undefined;

  function put(bytes: Uint8Array): string {
    const stored = store.put(bytes);
    if ("omitted" in stored) throw new Omitted(stored.omitted);
    return stored.sha256;
  }
  const putLayout = (layout: Layout): string => put(Buffer.from(JSON.stringify(layout)));

  function inBlocks(hashes: readonly string[]): Layout["parts"] {
    const whole = Math.floor(hashes.length / BLOCK_PARTS);
    const blocks = Array.from({ length: whole }, (_, block) => ({
      layout: putLayout({ parts: hashes.slice(block * BLOCK_PARTS, (block + 1) * BLOCK_PARTS) }),
    }));
    return [...blocks, ...hashes.slice(whole * BLOCK_PARTS)];
  }

  function write({ parts, markers }: Sending): string {
    const last = previous;
    const hashes = parts.map((part, index) => {
      const earlier = last?.parts[index];
      const same = earlier === part || (earlier?.length === part.length && Buffer.compare(earlier, part) === 0);
      return (same && last?.hashes[index]) || put(part);
    });
    const base = last && last.chain < LONGEST_CHAIN ? last : undefined;
    const layout = putLayout({
      ...(base ? { base: base.layout, parts: difference(base.hashes, hashes) } : { parts: inBlocks(hashes) }),
      ...(markers.length > 0 && { markers: markers.map(({ part, back, text }) => [part, back, text]) }),
    });
    previous = { layout, parts, hashes, chain: (base?.chain ?? 0) + 1 };
    return layout;
  }

  return (sending) => {
    try {
      return { sha256: write(sending), bytes: sending.bytes };
    } catch (error) {
      if (error instanceof Omitted) return { omitted: error.limit, bytes: sending.bytes };
      throw error;
    }
  };
}

function difference(base: readonly string[], hashes: readonly string[]): Layout["parts"] {
  const items: (string | [number, number])[] = [];
  let range: [number, number] | undefined;
  let next = 0;
  for (const hash of hashes) {
    // An edit keeps messages in order, so what it kept lies ahead. The closing bracket is always last.
    const from = base[next] === hash ? next : base.indexOf(hash, next);
    if (from < 0) {
      items.push(hash);
      range = undefined;
      continue;
    }
    if (range && from === next) range[1]++;
    else {
      range = [from, 1];
      items.push(range);
    }
    next = from + 1;
  }
  return items;
}
