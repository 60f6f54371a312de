import { isDeepStrictEqual } from "node:util";
import type { Entry, Json } from "@cambium/protocol";
import { maskItem } from "./followed.ts";
import type { Mask } from "./mask.ts";

/** For a file. A mask learns values as it goes, so what came before the last find is masked again. */
export function maskEntries(entries: readonly Entry[], mask: Mask): Entry[] {
  const once = entries.map((entry) => maskEntry(entry, mask));
  const last = once.findLastIndex((entry, at) => !isDeepStrictEqual(entry, entries[at]));
  return once.map((entry, at) => (at <= last ? maskEntry(entry, mask) : entry));
}

/** A file holds more than a screen shows, and nobody has to approve its questions. The common types go the short way. */
function maskEntry(entry: Entry, mask: Mask): Entry {
  switch (entry.type) {
    case "result":
      return maskItem(entry, mask);
    case "call_start":
      return { ...entry, allowedBy: mask.text(entry.allowedBy) };
    case "reply": {
      const { blocks } = maskItem(entry, mask);
      return {
        ...entry,
        blocks: blocks.map((block) => (block.data ? { ...block, data: mask.json(block.data) } : block)),
      };
    }
    default:
      return mask.json(entry as unknown as Json) as unknown as Entry;
  }
}
