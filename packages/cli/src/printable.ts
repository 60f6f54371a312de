import { stripVTControlCharacters } from "node:util";

/** Text from a model, a file or a command, with nothing left in it that a terminal would obey. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

export function oneLine(text: string, width: number): string {
  const line = printable(text.slice(0, width * 8))
    .replace(/\s+/g, " ")
    .trim();
  return line.length <= width ? line : `${line.slice(0, width - 1).toWellFormed()}…`;
}
