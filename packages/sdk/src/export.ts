import { isDeepStrictEqual } from "node:util";
import type { ExportFormat } from "@cambium/journal/export";
import { type Mask, maskItem } from "@cambium/policy/masking";
import type { Entry, Journal, Json, SessionInfo } from "@cambium/protocol";
import { version } from "./version.ts";

/** A saved session as one document, with credentials masked. */
export async function exportSession(
  journal: Journal,
  session: SessionInfo,
  { format, mask, full = false }: { format: ExportFormat; mask: Mask; full?: boolean },
): Promise<string> {
  const exporter = await import("@cambium/journal/export");
  const options = { version: version(), full, mask: (entries: Entry[]) => maskEntries(entries, mask) };
  return exporter.exportSession(journal, session, format, options);
}

/** A mask learns values as it goes, so what came before the last find is masked again. */
function maskEntries(entries: readonly Entry[], mask: Mask): Entry[] {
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
