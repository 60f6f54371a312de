import { diffArrays } from "diff";

/** Lines `start` up to `end` of the old text become `lines`. */
export interface LineChange {
  start: number;
  end: number;
  lines: string[];
}

const CONTEXT = 3;

/** Myers' algorithm is quadratic in the edit distance, so past this the differing stretch counts as one change. */
const MAX_EDIT_LENGTH = 1000;

/** Each line keeps its ending. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function countLines(text: string): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export function lineChanges(before: readonly string[], after: readonly string[]): LineChange[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [removed, added] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const parts = diffArrays(removed, added, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ start: head, end: head + removed.length, lines: added }];

  const changes: LineChange[] = [];
  let at = head;
  for (const part of parts) {
    const end = part.added ? at : at + part.value.length;
    if (part.added || part.removed) {
      const open = changes.at(-1)?.end === at ? changes.pop() : undefined;
      changes.push({ start: open?.start ?? at, end, lines: (open?.lines ?? []).concat(part.added ? part.value : []) });
    }
    at = end;
  }
  return changes;
}

/** Empty when nothing differs. `before` is `undefined` for a new file. */
export function unifiedDiff(path: string, before: string | undefined, after: string): string {
  const old = splitLines(before ?? "");
  const changes = lineChanges(old, splitLines(after));
  if (changes.length === 0) return "";
  const name = path.replace(/^\//, "");
  let diff = `--- ${before === undefined ? "/dev/null" : `a/${name}`}\n+++ b/${name}\n`;
  let shift = 0;
  let body = "";
  let [first, at, growth] = [0, 0, 0];
  for (const [index, { start, end, lines }] of changes.entries()) {
    if (body === "") first = at = Math.max(0, start - CONTEXT);
    body += marked(" ", old.slice(at, start)) + marked("-", old.slice(start, end)) + marked("+", lines);
    growth += lines.length - (end - start);
    at = end;
    if ((changes[index + 1]?.start ?? Infinity) - end <= 2 * CONTEXT) continue;
    const last = Math.min(old.length, end + CONTEXT);
    diff += `@@ -${range(first, last - first)} +${range(first + shift, last - first + growth)} @@\n`;
    diff += body + marked(" ", old.slice(end, last));
    [shift, growth, body] = [shift + growth, 0, ""];
  }
  return diff;
}

function range(start: number, length: number): string {
  return `${length === 0 ? start : start + 1},${length}`;
}

function marked(mark: string, lines: readonly string[]): string {
  return lines.map((line) => mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");
}
