import { clip, counted, exactLinesOf, hang, linesOf, rowsOf, widthOf } from "./cells.ts";
import { bold, dim, green, inverse, type Paint, plain, red } from "./style.ts";

interface DiffLine {
  number?: number;
  text: string;
  paint: Paint;
}

const MOST_LINES = 40;

/**
 * A unified diff with line numbers. `whole` is for an approval, where nothing may be left out.
 * Unless `named`, a lone file's name is left out.
 */
export function diffRows(diff: string, width: number, { whole = false, named = true } = {}): string[] {
  const text = diff.replace(/\n$/, "");
  const lines = parse(whole ? exactLinesOf(text.replaceAll("\r\n", "\n")) : linesOf(text), named);
  const shown = whole ? lines : lines.slice(0, MOST_LINES);
  const digits = String(shown.reduce((most, { number = 0 }) => Math.max(most, number), 0)).length;
  const room = width - digits - 1;
  const others = counterparts(shown);
  const rows = shown.flatMap((line) => {
    const { number, text, paint } = line;
    const gutter = dim(`${String(number ?? "").padStart(digits)} `);
    const other = others.get(line);
    if (other && Math.max(text.length, other.length) <= room && widthOf(text) <= room)
      return [gutter + paint(text.charAt(0) + withChangeMarked(text.slice(1), other.slice(1)))];
    return hang(gutter, rowsOf(whole ? text : clip(text, room * 3), room).map(paint));
  });
  return shown.length < lines.length ? [...rows, dim(`… ${counted(lines.length - shown.length, "more line")}`)] : rows;
}

/** Where as many lines are added as were removed, the text that each stands against. */
function counterparts(lines: readonly DiffLine[]): Map<DiffLine, string> {
  const signs = lines.map(({ paint }) => (paint === red ? "-" : paint === green ? "+" : " ")).join("");
  const others = new Map<DiffLine, string>();
  for (const { index, 0: run, 1: removed = "" } of signs.matchAll(/(-+)\+*/g)) {
    if (run.length !== 2 * removed.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      const [before, after] = [lines[at], lines[at + removed.length]];
      if (before && after) others.set(before, after.text).set(after, before.text);
    }
  }
  return others;
}

/** Marks the words in which a line differs from another, unless that is most of it. */
function withChangeMarked(text: string, other: string): string {
  const [mine = [], theirs = []] = [text, other].map((line) => line.match(/[\p{L}\p{M}\p{N}_]+|\P{ASCII}+|./gu) ?? []);
  const most = Math.min(mine.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && mine[start] === theirs[start]) start++;
  while (start + end < most && mine.at(-1 - end) === theirs.at(-1 - end)) end++;
  const [head, tail] = [mine.slice(0, start).join(""), mine.slice(mine.length - end).join("")];
  if ((head + tail).trim().length * 2 < Math.max(text.trim().length, other.trim().length)) return text;
  return head + inverse(text.slice(head.length, text.length - tail.length)) + tail;
}

function parse(lines: readonly string[], named: boolean): DiffLine[] {
  const parsed: DiffLine[] = [];
  const names: DiffLine[] = [];
  // A hunk's counts are what tell a removed line that reads "-- x" from the next file's header.
  let [before, after, oldLeft, newLeft] = [0, 0, 0, 0];
  let oldName = "";
  for (const text of lines) {
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(text);
    if (hunk) {
      [before, oldLeft, after, newLeft] = [
        Number(hunk[1]),
        Number(hunk[2] ?? 1),
        Number(hunk[3]),
        Number(hunk[4] ?? 1),
      ];
      if (parsed.length > 0 && parsed.at(-1) !== names.at(-1)) parsed.push({ text: "⋮", paint: dim });
    } else if (oldLeft + newLeft > 0 && /^([-+ ]|$)/.test(text)) {
      const [removed, added] = [text.startsWith("-"), text.startsWith("+")];
      parsed.push({ number: removed ? before : after, text, paint: removed ? red : added ? green : plain });
      if (!added) [before, oldLeft] = [before + 1, oldLeft - 1];
      if (!removed) [after, newLeft] = [after + 1, newLeft - 1];
    } else if (text.startsWith("--- ")) oldName = text.slice(4);
    else if (text.startsWith("+++ ")) {
      const name = { text: (text === "+++ /dev/null" ? oldName : text.slice(4)).replace(/^[ab]\//, ""), paint: bold };
      names.push(name);
      parsed.push(name);
    } else if (!/^(diff --git|index |={10})/.test(text)) parsed.push({ text, paint: dim });
  }
  return named || names.length > 1 ? parsed : parsed.filter((line) => line !== names[0]);
}
