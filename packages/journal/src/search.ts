import type { Cursor, SearchHit, SearchQuery } from "@cambium/protocol";
import type { Database } from "./database.ts";
import { entryAt, lineOf } from "./entries.ts";
import { searchablePassages, spaced } from "./search-index.ts";
import { requireSession } from "./sessions.ts";

/** Ranking every match of a common word would take as long as the journal is large, so only the latest are ranked. */
const CANDIDATES = 2000;
const MAX_TERMS = 32;
const EXCERPT = { before: 60, length: 200 };

interface Term {
  words: string[];
  prefix: boolean;
}

export function search(db: Database, { words, any, head, kind, cwd, limit = 20 }: SearchQuery): SearchHit[] {
  const terms = termsOf(words);
  if (terms.length === 0) return [];
  const match = terms.map((term) => `"${spaced(term.words.join(" "))}"${term.prefix ? "*" : ""}`);
  const rows = db.all<{ session: string; cursor: Cursor; label: string }>(
    `SELECT * FROM (
       SELECT p.session, p.cursor, p.label, bm25(search) AS score
       FROM search CROSS JOIN passages p ON p.id = search.rowid CROSS JOIN sessions s ON s.id = p.session
       WHERE search MATCH ? AND s.kind = coalesce(?, s.kind) AND s.cwd = coalesce(?, s.cwd)
         ${head === undefined ? "" : "AND p.cursor IN (SELECT value FROM json_each(?))"}
       ORDER BY search.rowid DESC LIMIT ${CANDIDATES}
     ) ORDER BY score, cursor DESC LIMIT ?`,
    ...[match.join(any ? " OR " : " AND "), kind ?? null, cwd ?? null],
    ...(head === undefined ? [] : [JSON.stringify(lineOf(db, head))]),
    limit,
  );
  return rows.flatMap(({ session, cursor, label }) => {
    const entry = entryAt(db, cursor);
    const passage = entry && searchablePassages(db, entry).find((each) => each.label === label);
    return passage ? [{ session: requireSession(db, session), entry, label, ...excerptOf(passage.text, terms) }] : [];
  });
}

/** Only letters and digits get through, so nothing that is typed can be read as the index's own query language. */
function termsOf(query: string): Term[] {
  return (query.match(/"[^"]+"|\S+/g) ?? [])
    .map((term) => ({ words: term.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [], prefix: term.endsWith("*") }))
    .filter(({ words }) => words.length > 0)
    .slice(0, MAX_TERMS);
}

/** From the line that holds the most terms. */
function excerptOf(text: string, terms: readonly Term[]): Pick<SearchHit, "excerpt" | "line"> {
  const patterns = terms.map(({ words }) => new RegExp(words.map(unaccented).join("[^\\p{L}\\p{N}]*"), "iu"));
  let best = { count: 0, index: 0, at: 0 };
  const lines = text.split("\n");
  for (const [index, line] of lines.entries()) {
    const plain = unaccented(line);
    const places = patterns.map((pattern) => plain.search(pattern)).filter((at) => at >= 0);
    if (places.length > best.count) best = { count: places.length, index, at: Math.min(...places) };
    if (best.count === terms.length) break;
  }
  const line = lines[best.index] ?? "";
  const start = Math.max(0, best.at - EXCERPT.before);
  const end = start + EXCERPT.length;
  const shown = line.slice(start, end).replace(/\s+/g, " ").trim().toWellFormed();
  return { excerpt: `${start > 0 ? "…" : ""}${shown}${end < line.length ? "…" : ""}`, line: best.index + 1 };
}

function unaccented(text: string): string {
  return text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize();
}
