/** Rows in aligned columns. The last column is not padded, so it may be long. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  return rows
    .map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** The ellipsis is what tells masking that a credential may have been cut here. */
export function clipped(text: string, width: number): string {
  const line = text
    .trim()
    .slice(0, width * 8)
    .replace(/\s+/g, " ");
  return line.length <= width ? line : `${line.slice(0, width - 1).toWellFormed()}…`;
}
