import { CambiumError, defineTool, type Entry, type Journal, type OutputCap, textOf } from "@cambium/protocol";
import * as z from "zod";

/** Room for the line that says where to read on. */
const FOOTER_CHARS = 200;

export const recall = defineTool({
  name: "recall",
  description:
    "Get back the whole original of an earlier result by its id (r12), paged by line. With query, only matching lines.",
  groups: ["core"],
  input: z.object({
    id: z.string(),
    query: z.string().optional(),
    offset: z.int().min(1).optional(),
    limit: z.int().min(1).optional(),
  }),
  cap: { max_lines: 500, max_chars: 30_000 },
  effects: () => [],
  async run({ id, query, offset = 1, limit }, { session, cap }) {
    const label = id.replace(/^\[|\]$/g, "");
    const entry = await session.journal.labelled(session.info.id, label);
    if (!entry)
      throw new CambiumError(
        "not_found",
        `Nothing has the id ${label}. A result's id is the [rN] that it starts with.`,
      );
    const lines = linesOf(await originalText(entry, session.journal), cap.max_chars - FOOTER_CHARS);
    const wanted = query?.toLowerCase();
    const shown = wanted
      ? lines.flatMap((line, at) => (line.toLowerCase().includes(wanted) ? [`${at + 1}: ${line}`] : []))
      : lines;
    if (wanted && shown.length === 0) return { text: `No line of ${label} holds "${query}".` };
    return { text: page(shown, offset, limit, cap) };
  },
});

async function originalText(entry: Entry, journal: Journal): Promise<string> {
  if (entry.type === "result" && entry.full) return Buffer.from(await journal.getBlob(entry.full)).toString();
  if (entry.type === "reply") return textOf(entry.blocks);
  if (entry.type === "note") return entry.text;
  return "content" in entry ? textOf(entry.content) : "";
}

/** Lines with their endings. One that is longer than a page counts as several, so that all of it can be reached. */
function linesOf(text: string, width: number): string[] {
  return text.match(new RegExp(`[^\\n]{1,${Math.max(1, Math.floor(width / 2))}}\\n?|\\n`, "gu")) ?? [""];
}

function page(lines: string[], offset: number, limit: number | undefined, cap: OutputCap): string {
  if (offset > lines.length) throw new CambiumError("failed", `There are only ${lines.length} lines.`);
  let text = "";
  let end = offset - 1;
  for (const line of lines.slice(end, end + Math.min(limit ?? Number.POSITIVE_INFINITY, cap.max_lines - 2))) {
    if (text !== "" && text.length + line.length > cap.max_chars - FOOTER_CHARS) break;
    text += line;
    end += 1;
  }
  return end === lines.length
    ? text
    : `${text}\n[Lines ${offset}-${end} of ${lines.length}. Offset ${end + 1} reads on.]`;
}
