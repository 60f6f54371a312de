import type { ExportFormat } from "@cambium/journal/export";
import { type Mask, maskEntries } from "@cambium/policy/masking";
import type { Entry, Journal, SessionInfo } from "@cambium/protocol";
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
