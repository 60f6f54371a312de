import type { CommandResult } from "@cambium/protocol";
import { hang, linesOf, paragraph, rowsOf, widthOf } from "../text/cells.ts";
import { diffRows } from "../text/diff.ts";
import { bold, cyan, green, type Paint, plain, red } from "../text/style.ts";

const PATCH_PAINTS: [RegExp, Paint][] = [
  [/^(diff --git|--- |\+\+\+ )/, bold],
  [/^@@/, cyan],
  [/^\+/, green],
  [/^-/, red],
];

export function commandRows({ text, ok, display }: CommandResult, width: number): string[] {
  const diff = display?.diff?.trimEnd();
  const words = (diff ? text.replace(diff, "") : text).trimEnd();
  const lines = words === "" ? [] : linesOf(words);
  const rows = /^@@ -\d/m.test(words) ? patchRows(lines, width - 2) : columnRows(lines, width - 2);
  return [
    ...hang(ok === false ? red("✗ ") : "  ", rows),
    ...(diff ? hang("  ", diffRows(diff, width - 2, { whole: true })) : []),
  ];
}

function patchRows(lines: readonly string[], width: number): string[] {
  return lines.flatMap((line) =>
    rowsOf(line, width).map(PATCH_PAINTS.find(([start]) => start.test(line))?.[1] ?? plain),
  );
}

/** Commands align their text in columns, so a long line goes on under its last one. */
function columnRows(lines: readonly string[], width: number): string[] {
  let column = 0;
  return lines.flatMap((line) => {
    if (line.length > width * 40) return rowsOf(line, width);
    const lead = /^.*\s{2}(?=\S)/.exec(line.slice(0, width))?.[0] ?? "";
    const rest = line.slice(lead.length);
    const overhangs = column > 0 && lead.length > column && /\S {2}$/.test(lead);
    if (overhangs && widthOf(line) > width) return [lead.trimEnd(), ...paragraph(" ".repeat(column), rest, width)];
    if (lead.length > width * 0.6) return paragraph("", line, width);
    if (!overhangs) column = lead.length;
    return paragraph(lead, rest, width);
  });
}
