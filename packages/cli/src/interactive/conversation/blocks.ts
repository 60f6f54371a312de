import {
  attachedPath,
  type CallBlock,
  type Content,
  type Entry,
  type Origin,
  printable,
  textOf,
} from "@cambium/protocol";
import { callTitle } from "../../call-title.ts";
import { printableLine } from "../../printable-line.ts";
import { clip, counted, hang, linesOf, paragraph, widthOf } from "../text/cells.ts";
import { diffRows } from "../text/diff.ts";
import { bold, cyan, dim, green, magenta, type Paint, plain, red, yellow } from "../text/style.ts";
import { duration } from "./status.ts";

export const DOOR = "terminal";
const PREVIEW_LINES = 5;
const MOST_COLUMNS = 4;
const MOST_INPUT_LINES = 30;

/** `!ls` is journalled as the command `/shell ls`. */
export const lineOf = (typed: string): string => typed.replace(/^!\s*/, "/shell ");
export const typedAs = (line: string): string => line.replace(/^\/shell /, "!");

export function inputRows(text: string, { door, sender }: Origin, width: number): string[] {
  const lines = linesOf(text);
  const shown = lines.slice(0, MOST_INPUT_LINES).map((line) => clip(line, width * 20));
  return [
    ...(door === DOOR ? [] : [dim(`  ${printableLine(`${sender}, through ${door}`, width - 2)}`)]),
    ...paragraph(bold((text.startsWith("!") ? magenta : cyan)("› ")), shown.join("\n"), width, bold),
    ...(lines.length > shown.length ? [dim(`  … ${counted(lines.length - shown.length, "more line")}`)] : []),
  ];
}

export function attachmentRows(content: readonly Content[], width: number): string[] {
  return content.flatMap((block) => {
    const name = block.type === "image" ? `an image (${block.mediaType})` : attachedPath(block.text);
    return name ? [dim(`  + ${clip(printableLine(name, 1000), width - 4)}`)] : [];
  });
}

export function callRow(mark: string, call: Pick<CallBlock, "name" | "arguments">, width: number, after = ""): string {
  // A list or an object, such as the task list, is unreadable on one line.
  const scalars = Object.fromEntries(Object.entries(call.arguments).filter(([, value]) => typeof value !== "object"));
  const [name = "", ...rest] = clip(callTitle(call.name, scalars, 400), width - 4 - widthOf(after)).split(" ");
  return `  ${mark} ${[bold(name), ...rest].join(" ")}${dim(after)}`;
}

/** An answer that outlasts its call, or was given elsewhere, leaves a line. The others show in the call's result. */
export function answerRows({ decision, origin: { door, sender } }: Entry<"answer">, width: number): string[] {
  const verb = decision === "deny" ? "Denied" : "Approved";
  if (door !== DOOR) return [dim(`  ${printableLine(`${verb} by ${sender}, through ${door}`, width - 2)}`)];
  if (decision !== "session" && decision !== "always") return [];
  return [dim(`  Allowed ${decision === "always" ? "always" : "for this session"}; see /permissions.`)];
}

/** Lines up the columns of lines that all have tabs, such as numbered lines or a listing. */
function tabulated(lines: readonly string[]): string[] {
  const rows = lines.map((line) => line.split("\t"));
  const widths = Array.from({ length: Math.min(MOST_COLUMNS, ...rows.map(({ length }) => length - 1)) }, (_, at) =>
    Math.max(...rows.map((row) => widthOf(row[at] ?? ""))),
  );
  return rows.map((row) => {
    const cells = widths.map((width, at) => row[at] + " ".repeat(width + 2 - widthOf(row[at] ?? "")));
    return cells.join("") + row.slice(widths.length).join("    ");
  });
}

export function outputRows(lines: readonly string[], width: number): string[] {
  return lines.map((line) => dim(`  │ ${clip(line, width - 4)}`));
}

/** `diffShown` is set when the approval just above has shown the same diff. */
export function resultRows(
  result: Entry<"result">,
  call: CallBlock | undefined,
  width: number,
  diffShown: boolean,
): string[] {
  const { outcome, display, content } = result;
  const mark = outcome === "ok" ? green("✓") : outcome === "error" ? red("✗") : yellow("⊘");
  const remark = outcome === "ok" || outcome === "error" ? "" : ` · ${outcome}`;
  const title = callRow(mark, call ?? { name: result.name, arguments: {} }, width, `${remark} · ${result.call}`);
  if (display?.diff && !diffShown && (outcome === "ok" || outcome === "skipped"))
    return [title, ...hang("    ", diffRows(display.diff, width - 4, { named: false }))];
  const lines = printable(textOf(content))
    .split("\n")
    .filter((line) => line.trim() !== "");
  // A lone line is usually the reason for a failure, which is worth its rows.
  const rows = lines.length === 1 ? paragraph("", clip(lines[0] ?? "", width * 4), width - 4) : lines;
  const hidden = rows.length > PREVIEW_LINES ? rows.length - (PREVIEW_LINES - 1) : 0;
  // A command's verdict is at its end.
  const head = result.name === "bash" ? 2 : PREVIEW_LINES - 1;
  const preview = tabulated(rows.toSpliced(head, hidden).map((row) => row.slice(0, width * 16).toWellFormed()));
  if (hidden > 0) preview.splice(head, 0, `… ${counted(hidden, "more line")} · /last ${result.call}`);
  return [title, ...outputRows(preview, width)];
}

export function endRows({ status, reason }: Entry<"turn_end">, elapsedMs: number, width: number): string[] {
  if (status === "done") return elapsedMs >= 10_000 ? [dim(`  Done in ${duration(elapsedMs)}.`)] : [];
  return noticeRows(status === "failed" ? "error" : "warning", reason ?? `The turn is ${status}.`, width);
}

const NOTICES: Record<"info" | "warning" | "error", [mark: string, paint: Paint]> = {
  info: ["  ", dim],
  warning: [yellow("! "), plain],
  error: [red("✗ "), plain],
};

export function noticeRows(level: keyof typeof NOTICES, text: string, width: number): string[] {
  const [mark, paint] = NOTICES[level];
  return paragraph(mark, text, width, paint);
}
