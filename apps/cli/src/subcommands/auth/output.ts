import { printable, table } from "@cambium/protocol";
import { isJson } from "../../flags.ts";

export function say(text: string): number {
  process.stdout.write(`${printable(text).trimEnd()}\n`);
  return 0;
}

/** Prints records as aligned columns, or for `--output json` as one object a line. */
export function list<Item>(
  output: string | undefined,
  items: readonly Item[],
  heading: string[],
  cells: (item: Item) => string[],
): number {
  if (isJson(output)) return say(items.map((item) => JSON.stringify(item)).join("\n"));
  return say(table([heading, ...items.map(cells)]));
}
