import type { Journal, SessionInfo } from "@cambium/protocol";
import { toAtif } from "./atif.ts";
import { toHtml } from "./html.ts";
import { toJsonl } from "./jsonl.ts";
import { toMarkdown } from "./markdown.ts";
import { type ExportOptions, readTranscript, type Transcript } from "./transcript.ts";

export type { ExportOptions } from "./transcript.ts";

export type ExportFormat = "atif" | "markdown" | "jsonl" | "html";

const WRITERS: Record<ExportFormat, (transcript: Transcript) => string> = {
  atif: toAtif,
  markdown: toMarkdown,
  jsonl: toJsonl,
  html: toHtml,
};

/** A session's present line of history, with its children, as one document. The session may be open elsewhere. */
export async function exportSession(
  journal: Journal,
  session: SessionInfo,
  format: ExportFormat,
  options: ExportOptions,
): Promise<string> {
  return WRITERS[format](await readTranscript(journal, session, options));
}
