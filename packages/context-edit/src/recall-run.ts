import {
  argumentsLabel,
  CambiumError,
  callsOf,
  type Label,
  type OutputCap,
  type SearchHit,
  type SessionContext,
  type ToolContext,
  type ToolOutput,
} from "@cambium/protocol";
import { bareLabel } from "./items.ts";
import { originalOf } from "./originals.ts";
import type { RecallInput } from "./recall.ts";
import { counted } from "./wording.ts";

/** Room for the line that says where to read on. */
const FOOTER_CHARS = 100;
const HITS = 10;
const MOST_HITS = 100;

export async function runRecall(input: RecallInput, { session, cap }: ToolContext): Promise<ToolOutput> {
  const { id, query, offset, limit } = input;
  if (!id?.trim()) {
    if (!query?.trim()) throw new CambiumError("failed", "Give an id such as r12, or a query.");
    return find(session, query, offset ?? 1, Math.min(limit ?? HITS, MOST_HITS));
  }
  const label = bareLabel(id);
  const original = await originalOf(session, label);
  const fits = original.text.length <= cap.max_chars && original.text.split("\n").length <= cap.max_lines;
  const lines = linesOf(original.text, cap.max_chars - FOOTER_CHARS);
  if (query?.trim()) return { text: matching(lines, label, input, cap), display: { summary: `Searched ${label}` } };
  const text = fits && (offset ?? 1) === 1 && !limit ? original.text : page(lines, offset ?? 1, limit, cap);
  const images = await Promise.all(
    ((offset ?? 1) === 1 ? original.images : []).map(async ({ mediaType, blob }) => ({
      mediaType,
      bytes: await session.journal.getBlob(blob),
    })),
  );
  return { text, images, display: { summary: `Recalled ${label}` } };
}

/** Lines that hold the query as it stands, or failing that all of its words. */
function matching(lines: string[], label: Label, { query = "", offset, limit }: RecallInput, cap: OutputCap): string {
  const wanted = query.trim().toLowerCase();
  for (const words of [[wanted], wanted.split(/\s+/)]) {
    const found = lines.flatMap((line, at) => {
      const plain = line.toLowerCase();
      return words.every((word) => plain.includes(word)) ? [`${at + 1}: ${line.replace(/\n?$/, "\n")}`] : [];
    });
    if (found.length > 0) return page(found, offset ?? 1, limit, cap);
  }
  return `No line of ${label} holds "${query}".`;
}

async function find(session: SessionContext, words: string, offset: number, limit: number): Promise<ToolOutput> {
  const head = session.state.head ?? undefined;
  const search = async (any: boolean): Promise<SearchHit[]> =>
    (await session.journal.search({ words, any, head, limit: Math.min(offset + limit, MOST_HITS) + 50 })).filter(
      (hit) => !isEcho(hit),
    );
  const exact = await search(false);
  const hits = exact.length > 0 ? exact : await search(true);
  const shown = hits.slice(offset - 1, offset - 1 + limit);
  if (shown.length === 0)
    return { text: `Nothing ${hits.length > 0 ? "more " : ""}in this conversation holds "${words}".` };
  const lines = [
    ...(exact.length > 0 ? [] : ["Nothing holds all the words. These hold some:"]),
    ...shown.map(({ label, line, excerpt }) => `${label} line ${line}: ${excerpt}`),
    ...(hits.length >= offset + limit ? [`[There are more. Offset ${offset + limit} reads on.]`] : []),
  ];
  return { text: lines.join("\n"), display: { summary: `Found ${counted(shown.length, "passage")}` } };
}

/** A search would otherwise find itself, and every copy that earlier ones made. */
export function isEcho({ entry, label }: SearchHit): boolean {
  if (entry.type === "result") return entry.name === "recall";
  const calls = entry.type === "reply" ? callsOf(entry.blocks) : [];
  return calls.some((call) => call.name === "recall" && argumentsLabel(call.label) === label);
}

/** Lines with their endings. One that is longer than a page counts as several, so that all of it can be reached. */
function linesOf(text: string, width: number): string[] {
  return text.match(new RegExp(`[^\\n]{1,${Math.max(1, Math.floor(width / 2) - 10)}}\\n?|\\n`, "gu")) ?? [""];
}

function page(lines: string[], offset: number, limit: number | undefined, cap: OutputCap): string {
  if (offset > lines.length)
    throw new CambiumError("failed", `The offset is past the end: there are ${counted(lines.length, "line")}.`);
  let text = "";
  let end = offset - 1;
  for (const line of lines.slice(end, end + Math.max(1, Math.min(limit ?? Infinity, cap.max_lines - 2)))) {
    if (text !== "" && text.length + line.length > cap.max_chars - FOOTER_CHARS) break;
    text += line;
    end += 1;
  }
  return end === lines.length
    ? text
    : `${text}\n[Lines ${offset}-${end} of ${lines.length}. Offset ${end + 1} reads on.]`;
}
