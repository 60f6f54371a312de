import { type Label, type OutputCap, type Tool, unaliased } from "@cambium/protocol";
import type { CoreSettings } from "./settings.ts";

const DEFAULT_CAP: OutputCap = { max_lines: 50, max_chars: 5000 };

export function capOf(tool: Tool, { tool_output_caps, max_tool_output_chars = Infinity }: CoreSettings): OutputCap {
  const own = tool.cap ?? DEFAULT_CAP;
  const configured =
    tool_output_caps[tool.name] ??
    Object.entries(tool_output_caps).find(([name]) => unaliased(name) === tool.name)?.[1];
  return {
    max_lines: configured?.max_lines ?? own.max_lines,
    max_chars: configured?.max_chars ?? Math.min(own.max_chars, max_tool_output_chars),
  };
}

/**
 * The one place where output is cut. Returns `undefined` for text within the cap; otherwise its head and its tail,
 * around a line that says what is missing and how to read it. A session without `recall` gives no label.
 */
export function capText(text: string, { max_lines, max_chars }: OutputCap, label?: Label): string | undefined {
  const body = text.endsWith("\n") ? text.slice(0, -1) : text;
  if (body.length <= max_chars && lineCount(body) <= max_lines) return undefined;

  // The tail gets the larger share, since that is where a command's errors and summary are.
  const head = takeHead(body, Math.floor(max_lines * 0.4), Math.floor(max_chars * 0.4));
  const tail = takeTail(body.slice(head.length), max_lines - Math.floor(max_lines * 0.4), max_chars - head.length);
  const missing = body.slice(head.length, body.length - tail.length);
  const from = lineCount(head);
  const to = from + lineCount(missing.replace(/\n$/, "")) - 1;
  const place = from === to ? `in line ${from}` : `in lines ${from}-${to}`;
  const remedy = label ? `recall {"id":"${label}","offset":${from}} reads on.` : "Ask for less at a time to see them.";
  const notice = `[${missing.length} characters ${place} of ${lineCount(body)} are not shown. ${remedy}]`;
  return `${head}${head === "" || head.endsWith("\n") ? "" : "\n"}${notice}\n${tail}`;
}

function lineCount(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Whole lines where that keeps at least half of the room, and never half of a surrogate pair. */
function takeHead(text: string, lines: number, chars: number): string {
  const room = text.slice(0, chars).replace(/[\ud800-\udbff]$/, "");
  const whole = room.split("\n").slice(0, -1).slice(0, lines);
  const kept = whole.map((line) => `${line}\n`).join("");
  return whole.length === lines || kept.length >= room.length / 2 ? kept : room;
}

function takeTail(text: string, lines: number, chars: number): string {
  const room = text.slice(-chars).replace(/^[\udc00-\udfff]/, "");
  const all = room.split("\n");
  if (all.length > lines) return all.slice(-lines).join("\n");
  const kept = all.slice(1).join("\n");
  return room.length < text.length && kept.length >= room.length / 2 ? kept : room;
}
