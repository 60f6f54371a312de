import { stripVTControlCharacters } from "node:util";
import type { JsonObject } from "./json.ts";

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(4, Math.floor(Math.log10(bytes) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["kB", "MB", "GB", "TB"][power - 1]}`;
}

/** At most `length` long, and never half a character. The ellipsis tells masking that a credential may be cut here. */
export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The first words of a text, however long it is, `shortened` and with single spaces between them. */
export function oneLine(text: string, length: number): string {
  let line = "";
  for (const [word] of text.matchAll(/\S+/g)) {
    line += line === "" ? word : ` ${word}`;
    if (line.length > length) break;
  }
  return shortened(line, length);
}

/** Text from a model, a file or a command, with nothing left in it that a terminal would obey. */
export function printable(text: string): string {
  if (!/[^\P{Cc}\n\t]/u.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

/** A Markdown code block that nothing in the text can close. */
export function fenced(text: string, language = ""): string {
  const fence = "`".repeat((text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** What a POSIX shell reads as this one word. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Rows in aligned columns, those at `flushRight` aligned on their right. The last may be long: no line ends in spaces. */
export function table(rows: readonly (readonly string[])[], flushRight: readonly number[] = []): string {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(cell.length, widths[at] ?? 0);
  const align = (cell: string, at: number): string =>
    flushRight.includes(at) ? cell.padStart(widths[at] ?? 0) : cell.padEnd(widths[at] ?? 0);
  return rows.map((row) => row.map(align).join("  ").trimEnd()).join("\n");
}

const TELLING = ["command", "pattern", "path", "url", "query", "question", "task", "code", "id", "glob"];

/** The argument that says most about a call. */
export function tellingArgument(args: JsonObject): string | undefined {
  return TELLING.map((key) => args[key]).find((value) => typeof value === "string");
}

/** As YYYY-MM-DD. `Intl` would do it too, at a cost of several milliseconds at start-up. */
export function localDate(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
