import {
  argumentsLabel,
  CambiumError,
  callsOf,
  counted,
  type Label,
  type OutputCap,
  type SearchHit,
  type SessionContext,
  type ToolContext,
  type ToolOutput,
  withdrawnIn,
} from "@cambium/protocol";
import { modelOf } from "./gauge.ts";
import { bareLabel } from "./items.ts";
import { originalOf } from "./originals.ts";
import type { RecallInput } from "./recall.ts";

/** Room for the line that says where to read on. */
const FOOTER_CHARS = 100;
const EXCERPT_CHARS = 600;
const HITS = 10;
const MOST_HITS = 100;

export async function runRecall(input: RecallInput, context: ToolContext): Promise<ToolOutput> {
  const { session } = context;
  const { id, query, offset, limit } = input;
  if (!id?.trim()) {
    if (!query?.trim()) throw new CambiumError("failed", "Give an id such as r12, or a query.");
    return find(session, query, offset ?? 1, Math.min(limit ?? HITS, MOST_HITS));
  }
  const label = bareLabel(id);
  const original = await originalOf(session, label);
  const cap = await capFor(context);
  const fits = original.text.length <= cap.max_chars && original.text.split("\n").length <= cap.max_lines;
  const lines = linesOf(original.text, label, cap.max_chars - FOOTER_CHARS);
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

/** A page takes at most a quarter of the window. One that did not fit would be cut, and the model would ask again. */
async function capFor({ session, cap }: ToolContext): Promise<OutputCap> {
  const { maxInputTokens, window } = await modelOf(session);
  return { ...cap, max_chars: Math.min(cap.max_chars, maxInputTokens ?? window ?? Infinity) };
}

/** Lines that hold the query as it stands, or failing that all of its words. */
function matching(lines: string[], label: Label, { query = "", offset, limit }: RecallInput, cap: OutputCap): string {
  const wanted = query.trim().toLowerCase();
  for (const words of [[wanted], wanted.split(/\s+/)]) {
    const found = lines.flatMap((line, at) => {
      const plain = line.toLowerCase();
      if (!words.every((word) => plain.includes(word))) return [];
      return [`${at + 1}: ${around(line.replace(/\n$/, ""), plain.indexOf(words[0] ?? ""))}\n`];
    });
    if (found.length > 0) return page(found, offset ?? 1, limit, cap);
  }
  return `No line of ${label} holds "${query}".`;
}

function around(line: string, at: number): string {
  if (line.length <= EXCERPT_CHARS) return line;
  const from = Math.max(0, at - EXCERPT_CHARS / 2);
  const to = from + EXCERPT_CHARS;
  return `${from > 0 ? "…" : ""}${line.slice(from, to)}${to < line.length ? "…" : ""}`.toWellFormed();
}

async function find(session: SessionContext, words: string, offset: number, limit: number): Promise<ToolOutput> {
  const head = session.state.head ?? undefined;
  const withdrawn = withdrawnIn(session.state);
  const search = async (any: boolean): Promise<SearchHit[]> =>
    (await session.journal.search({ words, any, head, limit: Math.min(offset + limit, MOST_HITS) + 50 })).filter(
      (hit) => !isEcho(hit) && !(hit.label in withdrawn),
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

/**
 * Lines with their endings. Arguments are one line of JSON, so there an escaped newline ends a line, and a written
 * file is paged by its own lines. A line that is longer than a page counts as several, so that all can be reached.
 */
function linesOf(text: string, label: Label, width: number): string[] {
  const most = Math.max(1, Math.floor(width / 2) - 10);
  const line = label.endsWith(argumentsLabel(""))
    ? `(?:[^\\\\]|\\\\[^n]){1,${most}}(?:\\\\n)?|\\\\n`
    : `[^\\n]{1,${most}}\\n?|\\n`;
  return text.match(new RegExp(line, "gu")) ?? [""];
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
