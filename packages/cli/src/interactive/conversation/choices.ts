import type { CommandResult } from "@cambium/protocol";
import type { Choice } from "../terminal/terminal.ts";

const NUMBERED = /^[\s*]*(\d{1,4})[.)]?\s+/;

/**
 * A command's text is complete by itself, so it often lists what a picker is about to. Such a list moves from the
 * text to the picker, with its column titles and its own numbers: turn 3 is picked with 3, wherever it stands.
 */
export function menuOf({ text, choices = [] }: CommandResult): { text: string; choice: Choice } {
  const lines = text.split("\n");
  const numbered = lines.filter((line) => NUMBERED.test(line));
  const rows = choices.map(
    ({ label }, at) =>
      lines.find((line) => line.trim() === label.trim()) ??
      (numbered.length === choices.length && numbered[at]?.includes(label.trim().split(" ")[0] ?? "")
        ? numbered[at]
        : undefined),
  );
  const options = choices.map(({ label }, at) => {
    const [lead, number] = NUMBERED.exec(rows[at] ?? "") ?? [];
    return lead ? { label: rows[at]?.slice(lead.length) ?? label, number: Number(number) } : { label };
  });
  const first = lines.findIndex((line) => rows.includes(line));
  const titled = numbered.includes(lines[first] ?? "") && /\S {2}/.test(lines[first - 1] ?? "");
  const indent = NUMBERED.exec(lines[first] ?? "")?.[0].length;
  return {
    text: lines.filter((line, at) => !rows.includes(line) && !(titled && at === first - 1)).join("\n"),
    choice: { title: "Choose:", options, ...(titled && { columns: lines[first - 1]?.slice(indent) }) },
  };
}
