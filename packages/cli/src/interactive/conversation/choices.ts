import type { CommandResult } from "@cambium/protocol";

const NUMBERED = /^[\s*]*\d+[.)]?\s+/;

/**
 * A command's text is complete by itself, so it often lists what a picker is about to. Such a list is taken out of
 * the text, and its rows, which say more, become the picker's.
 */
export function withoutListing<Result extends CommandResult>(result: Result): Result {
  const { text, choices = [] } = result;
  const lines = text.split("\n");
  const rows = lines.filter((line) => NUMBERED.test(line));
  const rowOf = (label: string, at: number): string | undefined =>
    rows.find((row) => row.trim() === label.trim()) ??
    (rows[at]?.includes(label.trim().split(" ")[0] ?? "") ? rows[at]?.replace(NUMBERED, "") : undefined);
  const labels = choices.map(({ label }, at) => rowOf(label, at));
  if (rows.length === 0 || labels.filter(Boolean).length !== rows.length) return result;
  const first = lines.findIndex((line) => NUMBERED.test(line));
  const isHeader = (line: string, at: number): boolean => at === first - 1 && /\S {2}/.test(line);
  return {
    ...result,
    text: lines.filter((line, at) => !NUMBERED.test(line) && !isHeader(line, at)).join("\n"),
    choices: choices.map((choice, at) => ({ ...choice, label: labels[at] ?? choice.label })),
  };
}
