import { modelKey } from "@cambium/protocol";
import type { ListingRow, ModelListing } from "./listing.ts";

/** A table with a numbered line for each model. */
export function formatListing({ models }: ModelListing): string {
  const head = ["", "Model", "Window", "$ per million in / out", ""];
  const rows = [head, ...models.map((row, index) => [String(index + 1), ...cellsOf(row)])];
  const widths = head.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const align = (cell: string, column: number): string =>
    column === 0 || column === 2 ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(align).join("  ").trimEnd()).join("\n");
}

function cellsOf(row: ListingRow): string[] {
  return [
    modelKey(row),
    row.window?.toLocaleString("en-US") ?? "unknown",
    row.price ? `${row.price.input} / ${row.price.output}` : "unknown",
    row.source === "catalogue" ? "" : row.source,
  ];
}
