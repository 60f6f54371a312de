import { countLines } from "./line-diff.ts";
import { trigrams } from "./similarity.ts";
import { numbered, sliceText } from "./wording.ts";

const MAX_LINES = 40;
const MAX_LINE_CHARS = 300;
const MAX_PLACES = 10;
const MAX_COMPARED_CHARS = 3_000_000;
const MIN_LIKENESS = 0.3;

/** The part of `text` that most resembles a quote which is not in it, and where the two part. */
export function nearestText(text: string, quote: string): string | undefined {
  const lines = text.split("\n");
  const wanted = quote.replace(/^\n+|\n+$/g, "").split("\n");
  const anchor = longestPrefix(text, quote.trim());
  const anchored = anchor.length >= 12 ? countLines(text.slice(0, anchor.at + 1)) - 1 : undefined;
  if (anchored !== undefined && (lines[anchored] ?? "").length > MAX_LINE_CHARS) {
    return `The nearest text is:\n${numbered(anchored + 1, excerpt(text, anchor.at + anchor.length - 1))}`;
  }
  const first = (text.length <= MAX_COMPARED_CHARS ? likestStart(lines, wanted) : undefined) ?? anchored;
  if (first === undefined) return undefined;

  const differing = wanted.findIndex((line, index) => !agrees(lines[first + index], line, index, wanted.length));
  const from = first + (differing >= MAX_LINES ? differing - 5 : 0);
  const shown = lines
    .slice(from, Math.min(first + wanted.length, from + MAX_LINES))
    .map((line, index) => numbered(from + index + 1, excerpt(line, 0)));
  const real = lines[first + differing];
  const difference =
    differing < 0 || real === undefined
      ? ""
      : `\nLine ${first + differing + 1} is ${spelt(real)}\nbut old_text has ${spelt(wanted[differing] ?? "")}`;
  return `The nearest text is:\n${shown.join("\n")}${difference}`;
}

/** A quote may start and stop in the middle of a line. */
function agrees(real: string | undefined, quoted: string, index: number, count: number): boolean {
  if (real === undefined) return false;
  if (count === 1) return real === quoted;
  return index === 0 ? real.endsWith(quoted) : index === count - 1 ? real.startsWith(quoted) : real === quoted;
}

/** The lines on which these offsets, given in rising order, lie. */
export function places(text: string, offsets: readonly number[]): string {
  const shown = offsets
    .slice(0, MAX_PLACES)
    .map((offset) => numbered(countLines(text.slice(0, offset + 1)), excerpt(text, offset)));
  if (offsets.length > MAX_PLACES) shown.push(`… and ${offsets.length - MAX_PLACES} more`);
  return [...new Set(shown)].join("\n");
}

/** Each line of the file votes, by its likeness to each quoted line, for where the quote would then start. */
function likestStart(lines: readonly string[], wanted: readonly string[]): number | undefined {
  const quoted = wanted.slice(0, MAX_LINES).map((line) => trigrams(line.slice(0, MAX_LINE_CHARS)));
  const holders = new Map<string, number[]>();
  for (const [index, set] of quoted.entries()) {
    for (const trigram of set) holders.set(trigram, [...(holders.get(trigram) ?? []), index]);
  }
  const votes = new Float64Array(lines.length);
  for (const [at, line] of lines.entries()) {
    const own = trigrams(line.slice(0, MAX_LINE_CHARS));
    for (const trigram of own) {
      for (const index of holders.get(trigram) ?? []) {
        const size = quoted[index]?.size ?? 0;
        if (at >= index) votes[at - index] = (votes[at - index] ?? 0) + (2 * size) / (size + own.size);
      }
    }
  }
  const best = votes.reduce((a, b) => Math.max(a, b), 0);
  const total = quoted.reduce((sum, set) => sum + set.size, 0);
  return best > MIN_LIKENESS * total ? votes.indexOf(best) : undefined;
}

function longestPrefix(text: string, quote: string): { at: number; length: number } {
  let [found, absent] = [0, quote.length + 1];
  while (absent - found > 1) {
    const middle = (found + absent) >> 1;
    if (text.includes(quote.slice(0, middle))) found = middle;
    else absent = middle;
  }
  return { at: text.indexOf(quote.slice(0, found)), length: found };
}

/** The line around an offset, cut to a readable length. */
function excerpt(text: string, offset: number): string {
  const start = offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
  const next = text.indexOf("\n", offset);
  const end = next < 0 ? text.length : next;
  const from = end - start <= MAX_LINE_CHARS ? start : Math.max(start, offset - MAX_LINE_CHARS / 2);
  const to = Math.min(end, from + MAX_LINE_CHARS);
  return (from > start ? "…" : "") + sliceText(text, from, to) + (to < end ? "…" : "");
}

/** Quoted, with tabs and characters that look like a space or like nothing spelt out. */
function spelt(line: string): string {
  return JSON.stringify(excerpt(line, 0)).replace(
    /(?! )[\p{Z}\p{Cf}\p{M}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
