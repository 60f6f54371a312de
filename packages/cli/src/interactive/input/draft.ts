import { graphemes, widthOf } from "../text/cells.ts";
import type { Key } from "./keys.ts";

/** Text being edited. `at` is the cursor's offset, always between two graphemes. */
export interface Draft {
  text: string;
  at: number;
}

export const draftOf = (text: string): Draft => ({ text, at: text.length });

type Motion = (draft: Draft) => number;

const NEAR = 64;
const back =
  (pattern: RegExp): Motion =>
  ({ text, at }) =>
    at - (pattern.exec(text.slice(Math.max(0, at - 400), at))?.[0].length ?? 0);
const left: Motion = ({ text, at }) => at - (graphemes(text.slice(Math.max(0, at - NEAR), at)).at(-1)?.length ?? 0);
const right: Motion = ({ text, at }) => at + (graphemes(text.slice(at, at + NEAR))[0]?.length ?? 0);
const lineStart: Motion = ({ text, at }) => text.slice(0, at).lastIndexOf("\n") + 1;
const lineEnd: Motion = ({ text, at }) => at + text.slice(at).search(/\n|$/);
const wordLeft = back(/[\p{L}\p{M}\p{N}_]*[^\p{L}\p{M}\p{N}_]*$/u);
const wordRight: Motion = ({ text, at }) =>
  at + (/^[^\p{L}\p{M}\p{N}_]*[\p{L}\p{M}\p{N}_]*/u.exec(text.slice(at))?.[0].length ?? 0);

const MOVES: Record<string, Motion> = {
  left,
  right,
  home: lineStart,
  end: lineEnd,
  "ctrl+b": left,
  "ctrl+f": right,
  "ctrl+a": lineStart,
  "ctrl+e": lineEnd,
  "alt+b": wordLeft,
  "alt+f": wordRight,
  "alt+left": wordLeft,
  "alt+right": wordRight,
  "ctrl+left": wordLeft,
  "ctrl+right": wordRight,
  "alt+<": () => 0,
  "alt+>": ({ text }) => text.length,
};

const DELETIONS: Record<string, Motion> = { backspace: left, delete: right, "ctrl+d": right };

/** What these remove can be put back with Ctrl-Y. */
const KILLS: Record<string, Motion> = {
  "ctrl+k": (draft) => Math.max(lineEnd(draft), right(draft)),
  "ctrl+u": (draft) => Math.min(lineStart(draft), left(draft)),
  "ctrl+w": back(/\S*\s*$/),
  "alt+backspace": wordLeft,
  "alt+d": wordRight,
};

/** Replaces what lies between the cursor and `to`. */
export function splice({ text, at }: Draft, to: number, inserted = ""): Draft {
  const start = Math.min(at, to);
  return { text: text.slice(0, start) + inserted + text.slice(Math.max(at, to)), at: start + inserted.length };
}

/** Readline's editing keys, with undo. */
export interface Editor {
  readonly draft: Draft;
  set(draft: Draft): void;
  press(key: Key): void;
}

export function createEditor(): Editor {
  let draft = draftOf("");
  let killed = "";
  let lastKey = "";
  let earlier: Draft[] = [];

  function set(next: Draft, joinsLast = false): void {
    if (next.text !== draft.text && !joinsLast) earlier = [...earlier.slice(-100), draft];
    draft = next;
    lastKey = "";
  }

  function kill(to: number): Draft {
    const cut = draft.text.slice(Math.min(draft.at, to), Math.max(draft.at, to));
    const kept = lastKey in KILLS ? killed : "";
    if (cut !== "") killed = to < draft.at ? cut + kept : kept + cut;
    return splice(draft, to);
  }

  function edited({ name, text }: Key): Draft {
    if (name === "text") return splice(draft, draft.at, text);
    if (name === "ctrl+y") return splice(draft, draft.at, killed);
    if (name === "ctrl+t") return transposed(draft);
    if (MOVES[name]) return { ...draft, at: MOVES[name](draft) };
    if (DELETIONS[name]) return splice(draft, DELETIONS[name](draft));
    return KILLS[name] ? kill(KILLS[name](draft)) : draft;
  }

  return {
    get draft() {
      return draft;
    },
    set,
    press(key) {
      if (key.name === "ctrl+_") draft = earlier.pop() ?? draft;
      else set(edited(key), key.name === "text" && lastKey === "text" && key.text !== " ");
      lastKey = key.name;
    },
  };
}

function transposed(draft: Draft): Draft {
  const { text } = draft;
  const middle = draft.at === lineEnd(draft) ? left(draft) : draft.at;
  const [start, end] = [left({ text, at: middle }), right({ text, at: middle })];
  return splice({ text, at: end }, start, text.slice(middle, end) + text.slice(start, middle));
}

export interface Layout {
  rows: { start: number; text: string }[];
  cursor: { x: number; y: number };
}

const shown = (text: string): string => text.replaceAll("\t", "  ");

/** Wraps between words where it can, and leaves the last cell of a row for the cursor. */
export function layOut({ text, at }: Draft, width: number): Layout {
  const rows: Layout["rows"] = [];
  let start = 0;
  for (const line of text.split("\n")) {
    let row = "";
    let used = 0;
    for (const grapheme of graphemes(line)) {
      const cells = widthOf(shown(grapheme));
      while (used + cells >= width && row !== "") {
        const full = row.slice(0, row.lastIndexOf(" ") + 1) || row;
        rows.push({ start, text: shown(full) });
        start += full.length;
        row = row.slice(full.length);
        used = widthOf(shown(row));
      }
      row += grapheme;
      used += cells;
    }
    rows.push({ start, text: shown(row) });
    start += row.length + 1;
  }
  const y = rows.findLastIndex((row) => row.start <= at);
  return { rows, cursor: { x: widthOf(shown(text.slice(rows[y]?.start, at))), y } };
}

/** The draft with its cursor a row up or down, or `undefined` when there is no such row. */
export function movedByRow(draft: Draft, by: 1 | -1, width: number): Draft | undefined {
  const { rows, cursor } = layOut(draft, width);
  const row = rows[cursor.y + by];
  if (!row) return undefined;
  const end = rows[cursor.y + by + 1]?.start ?? draft.text.length + 1;
  let at = row.start;
  for (const grapheme of graphemes(draft.text.slice(row.start, end))) {
    const next = at + grapheme.length;
    if (next >= end || widthOf(shown(draft.text.slice(row.start, next))) > cursor.x) break;
    at = next;
  }
  return { ...draft, at };
}
