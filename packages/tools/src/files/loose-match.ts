import type { Splice } from "./document.ts";

/** A place where the lines of a quote stand, apart from the white space at their ends. */
export interface LooseMatch {
  start: number;
  end: number;
  /** The file's own version of each quoted line. */
  lines: string[];
}

interface IndentPair {
  quoted: string;
  real: string;
}

export function looseMatches(text: string, quote: string): LooseMatch[] {
  if (quote.trim() === "") return [];
  const wanted = quote.split("\n");
  const lines = text.split("\n");
  const matches: LooseMatch[] = [];
  let offset = 0;
  for (const [index, line] of lines.entries()) {
    const match = matchAt(lines, index, offset, wanted);
    if (match && match.start >= (matches.at(-1)?.end ?? 0)) matches.push(match);
    offset += line.length + 1;
  }
  return matches;
}

/** A quote may stop in the middle of its last line, and, unless it is indented, start in the middle of its first. */
function matchAt(all: readonly string[], first: number, offset: number, wanted: string[]): LooseMatch | undefined {
  const lines: string[] = [];
  let start = offset;
  for (const [index, quoted] of wanted.entries()) {
    const line = all[first + index];
    if (line === undefined) return undefined;
    const [core, real] = [quoted.trim(), line.trim()];
    const last = index === wanted.length - 1;
    if (last && core === "") lines.push(quoted === "" ? "" : indentOf(line));
    else if (real === core && quoted !== "") lines.push(last && quoted === quoted.trimEnd() ? line.trimEnd() : line);
    else if (last && real.startsWith(core) && endsWord(core, real)) lines.push(indentOf(line) + core);
    else if (index === 0 && !last && indentOf(quoted) === "" && real.endsWith(core)) {
      const skipped = core === "" ? line.length : line.lastIndexOf(core);
      start += skipped;
      lines.push(line.slice(skipped));
    } else if (real === core) lines.push(line);
    else return undefined;
  }
  return { start, end: start + lines.join("\n").length, lines };
}

function endsWord(core: string, line: string): boolean {
  return !/^\w\w$/.test(line.slice(core.length - 1, core.length + 1));
}

/** The replacement in the file's own indentation, or `undefined` when that would be a guess. */
export function reindented(text: string, match: LooseMatch, quote: string, replacement: string): Splice | undefined {
  const wanted = quote.split("\n");
  const midLine = match.start > 0 && text[match.start - 1] !== "\n";
  const pairs = wanted.flatMap((line, index): IndentPair[] =>
    line.trim() === "" || (index === 0 && midLine)
      ? []
      : [{ quoted: indentOf(line), real: indentOf(match.lines[index] ?? "") }],
  );
  if (!sameNesting(pairs)) return undefined;

  const lines: string[] = [];
  const given = replacement.split("\n");
  let next = 0;
  for (const [index, line] of given.entries()) {
    const kept = line.trim() === "" && wanted[next] !== line ? -1 : wanted.indexOf(line, next);
    // Only a whole line can stand for a whole line.
    const inPlace = (kept === wanted.length - 1) === (index === given.length - 1) && (!midLine || !kept === !index);
    if (kept >= 0 && inPlace) {
      lines.push(match.lines[kept] ?? line);
      next = kept + 1;
    } else if (line === "" || (index === 0 && midLine)) lines.push(line);
    else {
      const indent = translate(indentOf(line), pairs, /^\t/m.test(text));
      if (indent === undefined) return undefined;
      lines.push(indent + line.slice(indentOf(line).length));
    }
  }
  return { start: match.start, end: match.end, text: lines.join("\n") };
}

/** Where indentation is syntax, the same words at other depths are other code. */
function sameNesting(pairs: readonly IndentPair[]): boolean {
  const distinct = [...new Map(pairs.map((pair) => [`${pair.quoted}|${pair.real}`, pair])).values()];
  const order = (a: string, b: string): number => Math.sign(width(a) - width(b));
  return distinct.every((a) => distinct.every((b) => order(a.quoted, b.quoted) === order(a.real, b.real)));
}

function translate(indent: string, pairs: readonly IndentPair[], fileHasTabs: boolean): string | undefined {
  const known = pairs.find(({ quoted }) => quoted === indent);
  if (known) return known.real;
  const sorted = pairs.toSorted((a, b) => a.quoted.length - b.quoted.length);
  const [low, high] = [sorted[0], sorted.at(-1)];
  if (!low || !high) return undefined;
  const realUnit = high.real[0] ?? (fileHasTabs ? "\t" : " ");
  const quotedUnit = high.quoted[0] ?? indent[0];
  if (pairs.some(({ real }) => real.replaceAll(realUnit, "") !== "")) return undefined;
  if (indent.replaceAll(quotedUnit ?? "", "") !== "") return undefined;

  const span = high.quoted.length - low.quoted.length;
  let scale = 1;
  if (span > 0) scale = (high.real.length - low.real.length) / span;
  else if (realUnit !== quotedUnit) scale = high.real.length / high.quoted.length;
  const depth = low.real.length + scale * (indent.length - low.quoted.length);
  return scale > 0 && Number.isInteger(depth) && depth >= 0 ? realUnit.repeat(depth) : undefined;
}

function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

function width(indent: string): number {
  return indent.replaceAll("\t", " ".repeat(8)).length;
}
