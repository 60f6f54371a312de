import { hang, widthOf, wrap } from "./cells.ts";
import { inline } from "./inline.ts";
import { bold, dim } from "./style.ts";

const NARROWEST_COLUMN = 6;
const GAP = 3;

/** Its lines, styled. */
type Cell = string[];

/** Lays out a Markdown table. Lines that turn out not to be one are returned as prose. */
export function table(lines: readonly string[], width: number): string[] {
  const [head = [], rule = [], ...body] = lines.map(cellsOf);
  if (rule.length === 0 || !rule.every((cell) => /^:?-+:?$/.test(cell)))
    return lines.flatMap((line) => wrap(inline(line), width));
  const count = body.reduce((most, row) => Math.max(most, row.length), head.length);
  const titles = head.map((cell) => partsOf(cell).map(bold));
  const rows = body.map((row) => row.map(partsOf));
  const natural = Array.from({ length: count }, (_, at) =>
    [titles, ...rows].reduce((most, row) => Math.max(most, ...(row[at] ?? []).map(widthOf)), 1),
  );
  const widths = fitted(natural, width - GAP * (count - 1));
  if (!widths) return rows.flatMap((row) => record(titles, row, width));

  const draw = (row: readonly Cell[]): string[] => {
    const cells = widths.map((cellWidth, at) => (row[at] ?? [""]).flatMap((part) => wrap(part, cellWidth)));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, line) =>
      widths.map((cellWidth, at) => aligned(cells[at]?.[line] ?? "", cellWidth, rule[at] ?? "")).join(dim(" │ ")),
    );
  };
  return [...draw(titles), dim(widths.map((cells) => "─".repeat(cells)).join("─┼─")), ...rows.flatMap(draw)];
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** A cell has no other way to break a line than `<br>`, which in a code span is only text. */
function partsOf(cell: string): Cell {
  const parts = [""];
  for (const [part] of cell.matchAll(/`[^`]*`|<br ?\/?>|[^`<]+|./gi))
    parts.push(/^<br/i.test(part) ? "" : parts.pop() + part);
  return parts.map((part) => inline(part.trim()));
}

/** Takes from the widest columns first. */
function fitted(natural: readonly number[], room: number): number[] | undefined {
  for (let most = Math.max(room, NARROWEST_COLUMN); most >= NARROWEST_COLUMN; most--) {
    const widths = natural.map((width) => Math.min(width, most));
    if (widths.reduce((sum, width) => sum + width, 0) <= room) return widths;
  }
  return undefined;
}

/** A row of a table that is too wide for the screen, a cell to a line. */
function record(titles: readonly Cell[], row: readonly Cell[], width: number): string[] {
  return hang(
    dim("• "),
    row.flatMap((cell, at) => wrap(`${titles[at]?.join(" ") ?? ""}: ${cell.join(" ")}`, width - 2)),
  );
}

function aligned(text: string, width: number, rule: string): string {
  const spare = Math.max(0, width - widthOf(text));
  const before = rule.endsWith(":") ? (rule.startsWith(":") ? spare >> 1 : spare) : 0;
  return " ".repeat(before) + text + " ".repeat(spare - before);
}
