import { printable } from "@cambium/protocol";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

const ASCII = /^[ -~]*$/;
/** All that takes no cell or looks like none, but for the selector that gives an emoji its colour. */
const UNSEEN = /(?!(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const segmenter = new Intl.Segmenter();

export function graphemes(text: string): string[] {
  return ASCII.test(text) ? text.split("") : Array.from(segmenter.segment(text), ({ segment }) => segment);
}

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : stringWidth(text);
}

/** Outside text as lines that can be measured and that no terminal obeys. */
export function linesOf(text: string): string[] {
  return printable(text).replaceAll("\t", "    ").split("\n");
}

/** Like `linesOf`, but hides nothing: a person must see every character of what they approve. */
export function exactLinesOf(text: string): string[] {
  const spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text
    .replaceAll("\t", "    ")
    .split("\n")
    .map((line) => line.replace(UNSEEN, spell));
}

/** Cuts an unstyled line into rows, keeping every character. */
export function rowsOf(line: string, width: number): string[] {
  const rows: string[] = [];
  let row = "";
  let used = 0;
  for (const grapheme of graphemes(line)) {
    const cells = widthOf(grapheme);
    if (used + cells > width && row !== "") {
      rows.push(row);
      [row, used] = ["", 0];
    }
    row += grapheme;
    used += cells;
  }
  return [...rows, row];
}

export function exactRows(text: string, width: number): string[] {
  return exactLinesOf(text).flatMap((line) => rowsOf(line, width));
}

/** Shortens an unstyled line to one row. */
export function clip(line: string, width: number): string {
  // No grapheme that matters is longer than this, and measuring a megabyte would take a second.
  const head = line.slice(0, Math.max(1, width) * 16);
  return head === line && widthOf(line) <= width ? line : `${rowsOf(head, width - 1)[0]}…`;
}

/** Wraps a styled line between words, or anywhere for code. */
export function wrap(line: string, width: number, { words = true } = {}): string[] {
  if (widthOf(line) <= width) return [line];
  const indented = line.startsWith(" ");
  return wrapAnsi(line, Math.max(2, width), { hard: true, wordWrap: words, trim: words && !indented }).split("\n");
}

/** Puts a mark before the first row, and by default as much space before the others. */
export function hang(mark: string, rows: readonly string[], rest = " ".repeat(widthOf(mark))): string[] {
  return rows.map((row, at) => (at === 0 ? mark : rest) + row);
}

/** Outside text, wrapped under a mark. */
export function paragraph(mark: string, text: string, width: number, paint = (row: string): string => row): string[] {
  const rows = linesOf(text).flatMap((line) => wrap(line, width - widthOf(mark)));
  return hang(mark, rows.map(paint));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
