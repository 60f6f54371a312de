import { oneLine, printable } from "@cambium/protocol";

/** The start of a text as one line that a terminal only shows. A long text is not cleaned to its end. */
export function printableLine(text: string, width: number): string {
  return oneLine(printable(text.slice(0, width * 8)), width);
}
