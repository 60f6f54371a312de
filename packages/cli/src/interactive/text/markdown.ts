import { hang, linesOf, rowsOf, widthOf, wrap } from "./cells.ts";
import { type Highlighter, highlighterFor } from "./highlight.ts";
import { inline } from "./inline.ts";
import { bold, dim, green, underline } from "./style.ts";
import { table } from "./table.ts";

/** Markdown as it arrives. A row is handed over as soon as nothing that follows can change it. */
export interface MarkdownStream {
  write(text: string): Promise<string[]>;
  end(): Promise<string[]>;
  /** The rows that may still change. */
  unfinished(): string[];
}

const FENCE = /^(\s*)(`{3,}(?!.*`)|~{3,})\s*([\w+#-]*)/;
const CONTEXT_LINES = 20;
/** Each level of a quote may spend half of the room that is left on its marks. */
const NARROWEST_QUOTE = 4;
/** A paragraph is one line, so past this many rows its start is handed over before its end is known. */
const HELD_ROWS = 4;

export function markdownStream(width: () => number): MarkdownStream {
  let partial = "";
  /** What stands before the rest of a line whose start has been handed over. */
  let continuation: string | undefined;
  let fence: { mark: string; indent: number; highlight: Highlighter; lines: string[] } | undefined;
  let tableLines: string[] = [];
  let started = false;
  let blank = false;

  /** Runs of blank lines become one, and those at either end none. */
  function spaced(rows: string[]): string[] {
    if (rows.length === 0) return rows;
    const gap = blank && started;
    [blank, started] = [false, true];
    return gap ? ["", ...rows] : rows;
  }

  function endTable(): string[] {
    const lines = tableLines;
    tableLines = [];
    return lines.length > 0 ? spaced(table(lines, width())) : [];
  }

  function prose(line: string): { rows: string[]; rest: string } {
    const { mark, rest, text } =
      continuation === undefined
        ? blockOf(line, width())
        : { mark: continuation, rest: continuation, text: inline(line) };
    return { rows: hang(mark, wrap(text, width() - widthOf(mark)), rest), rest };
  }

  function code(styled: string): string[] {
    // A block inside a list item stays inside it.
    const margin = " ".repeat(2 + Math.min(fence?.indent ?? 0, width() >> 3));
    return hang(margin, wrap(styled, width() - margin.length, { words: false }));
  }

  async function finish(line: string): Promise<string[]> {
    if (fence) {
      if (line.trim().startsWith(fence.mark) && /^(`+|~+)$/.test(line.trim())) {
        fence = undefined;
        return [];
      }
      fence.lines = [...fence.lines.slice(-CONTEXT_LINES), dedented(line, fence.indent)];
      return spaced(code(fence.highlight(fence.lines)));
    }
    if (continuation === undefined && /^\s*\|/.test(line)) {
      tableLines.push(line);
      return [];
    }
    const before = endTable();
    const [, indent = "", mark, language = ""] = FENCE.exec(line) ?? [];
    if (mark) fence = { mark, indent: indent.length, highlight: await highlighterFor(language), lines: [] };
    else if (line.trim() !== "") return [...before, ...spaced(prose(line).rows)];
    else blank ||= continuation === undefined;
    return before;
  }

  function handOverStart(): string[] {
    const rows: string[] = [];
    while (!fence && partial.length > width() * HELD_ROWS && (continuation !== undefined || !/^\s*\|/.test(partial))) {
      const head = firstRow(partial, width() - widthOf(continuation ?? ""));
      const start = prose(cleaned(head).trimEnd());
      rows.push(...endTable(), ...spaced(start.rows));
      continuation = start.rest;
      partial = partial.slice(head.length);
    }
    return rows;
  }

  async function write(text: string): Promise<string[]> {
    const lines = (partial + text).split("\n");
    partial = lines.pop() ?? "";
    const rows: string[][] = [];
    for (const line of lines) {
      rows.push(await finish(cleaned(line)));
      continuation = undefined;
    }
    return [...rows.flat(), ...handOverStart()];
  }

  return {
    write,
    end: async () => [...(partial === "" ? [] : await write("\n")), ...endTable()],
    unfinished() {
      const line = cleaned(partial.slice(-width() * 40));
      const held =
        tableLines.length > 0 ? table([...tableLines.slice(0, 2), ...tableLines.slice(2).slice(-40)], width()) : [];
      const undecided = /^\s*(`{1,3}$|```|~~~|$)/.test(line) || (!fence && /^\s*\|/.test(line));
      const rows = [...held, ...(undecided ? [] : fence ? code(dedented(line, fence.indent)) : prose(line).rows)];
      return blank && started && rows.length > 0 ? ["", ...rows] : rows;
    },
  };
}

export async function markdown(text: string, width: number): Promise<string[]> {
  const stream = markdownStream(() => width);
  return [...(await stream.write(`${text}\n`)), ...(await stream.end())];
}

/** Whole lines are cleaned, never deltas, since an escape sequence can be split between two. */
function cleaned(line: string): string {
  return linesOf(line).join(" ").trimEnd();
}

function dedented(line: string, indent: number): string {
  return line.slice(Math.min(indent, line.search(/\S|$/)));
}

function blockOf(line: string, width: number): { mark: string; rest: string; text: string } {
  const [, hashes, title = ""] = /^(#{1,6})\s+(.*)/.exec(line) ?? [];
  if (hashes) return { mark: "", rest: "", text: bold(hashes === "#" ? underline(inline(title)) : inline(title)) };
  if (/^\s*([-*_])(\s*\1){2,}$/.test(line)) return { mark: "", rest: "", text: dim("─".repeat(Math.min(width, 40))) };
  const [, quoted] = /^\s*> ?(.*)/.exec(line) ?? [];
  if (quoted !== undefined && width > NARROWEST_QUOTE) {
    const { mark, rest, text } = blockOf(quoted, width >> 1);
    return { mark: dim("│ ") + mark, rest: dim("│ ") + rest, text };
  }
  const [, indent = "", bullet, box, text = ""] = /^(\s*)(?:([-*+]|\d+[.)])\s+(\[[ xX]\] )?)?(.*)/s.exec(line) ?? [];
  const sign = box ? (box === "[ ] " ? "☐" : green("✓")) : bullet && (/\d/.test(bullet) ? bullet : "•");
  const mark = indent.slice(0, width >> 1) + (sign ? `${sign} ` : "");
  return { mark, rest: " ".repeat(widthOf(mark)), text: inline(text) };
}

/** As many words as fit a row, ending outside any emphasis, code or link where that is possible. */
function firstRow(text: string, width: number): string {
  const [row = ""] = rowsOf(text.slice(0, Math.max(1, width) * 16), width);
  const ends = Array.from(row.matchAll(/\S +/g), (match) => row.slice(0, match.index + match[0].length));
  const count = (head: string, mark: string): number => head.split(mark).length - 1;
  const closed = (head: string): boolean =>
    count(head, "`") % 2 === 0 && count(head, "**") % 2 === 0 && count(head, "[") <= count(head, "]");
  return ends.findLast(closed) ?? ends.at(-1) ?? row;
}
