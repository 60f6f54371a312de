import { modelKey, table } from "@cambium/protocol";
import type { ListingRow, ModelListing } from "./listing.ts";

/** A table with a numbered line for each model. */
export function formatListing({ models }: ModelListing): string {
  const head = ["", "Model", "Window", "$ per million in / out", ""];
  const rows = [head, ...models.map((row, index) => [String(index + 1), ...cellsOf(row)])];
  return table(rows, [0, 2]);
}

function cellsOf(row: ListingRow): string[] {
  return [
    modelKey(row),
    row.window?.toLocaleString("en-US") ?? "unknown",
    row.price ? `${row.price.input} / ${row.price.output}` : "unknown",
    row.source === "catalogue" ? "" : row.source,
  ];
}
