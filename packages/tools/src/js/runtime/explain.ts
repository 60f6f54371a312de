import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect, types } from "node:util";
import { VERSION_QUERY } from "./modules.ts";
import { clip } from "./summary.ts";
import type { Compiled } from "./typescript.ts";

export interface CellSource extends Pick<Compiled, "lineOf"> {
  lines: readonly string[];
}

export const CELL_PREFIX = "run_js:";
const FRAME = /^\s+at /;
const CELL_FRAME = /^\s+at (?:async )?(?:(?:Object\.)?(.+) \()?run_js:(\w+):(\d+):(\d+)\)?$/;
/** Frames of Node and of the evaluator say nothing about the code. */
const OWN_FRAME = ["node:", "<anonymous>", "[workspace]", import.meta.dirname, new URL(".", import.meta.url).href];

/** An error with the frames that matter, each frame of workspace code quoting its line. */
export function explain(error: unknown, cwd: string, sources: ReadonlyMap<string, CellSource>): string {
  if (!types.isNativeError(error) && !(error instanceof Error)) return `Thrown: ${clip(inspect(error), 2000)}`;
  const lines = inspect(error, { depth: 2, maxStringLength: 2000 }).split("\n");
  return lines
    .flatMap((whole, index) => {
      // The last frame also opens the error's own properties.
      const [line, brace] = /^\s+at .* \{$/.test(whole) ? [whole.slice(0, -2), ["{"]] : [whole, []];
      const [, name, label = "", row, column] = CELL_FRAME.exec(line) ?? [];
      const source = sources.get(label);
      if (source) {
        const number = source.lineOf(Number(row), Number(column));
        const place = `${label} line ${number}${name ? `, in ${name}` : ""}`;
        return [`    at ${place}: ${clip(source.lines[number - 1]?.trim() ?? "", 160)}`, ...brace];
      }
      if (!FRAME.test(line)) return [whole];
      return OWN_FRAME.some((own) => line.includes(own)) || isBelowCell(lines, index) ? brace : [whole];
    })
    .join("\n")
    .replace(/\n\{$/gm, " {")
    .replaceAll(`${pathToFileURL(cwd).href}/`, "")
    .replaceAll(cwd + sep, "")
    .replace(new RegExp(`\\?${VERSION_QUERY}=\\d+`, "g"), "");
}

/** Whether a frame belongs to whatever started the code, which inside a host is the host. */
function isBelowCell(lines: readonly string[], index: number): boolean {
  const reachesCell = (frames: readonly string[]): boolean =>
    frames.find((line) => !FRAME.test(line) || line.includes(CELL_PREFIX))?.includes(CELL_PREFIX) ?? false;
  return reachesCell(lines.slice(0, index).reverse()) && !reachesCell(lines.slice(index));
}

/** The parser's complaint, with the line and a caret. */
export function explainSyntax(error: unknown, code: string): string {
  const { message, loc } = error as Error & { loc?: { line: number; column: number } };
  if (!loc) return `SyntaxError: ${message}`;
  const from = Math.max(0, loc.column - 80);
  const line = (code.split("\n")[loc.line - 1] ?? "").slice(from, from + 160);
  const caret = `${" ".repeat(loc.column - from)}^`;
  return `SyntaxError: ${message.replace(/\.? \(\d+:\d+\)$/, "")}, at line ${loc.line}. Nothing ran.\n${line}\n${caret}`;
}
