import { clip } from "../text/cells.ts";
import { dim } from "../text/style.ts";

const SHORTCUTS = [
  ["enter", "send, or steer a turn"],
  ["tab", "complete, or queue"],
  ["ctrl+j", "new line"],
  ["esc", "interrupt"],
  ["shift+tab", "next approval mode"],
  ["↑ ↓", "history"],
  ["ctrl+r", "search the history"],
  ["ctrl+g", "edit in $EDITOR"],
  ["ctrl+_", "undo typing"],
  ["ctrl+l", "clear the screen"],
  ["ctrl+z", "suspend"],
  ["ctrl+d", "exit"],
] as const;
const KEY_CELLS = 11;
const ABOUT_CELLS = 24;

/** The keys, in two columns where there is room. */
export function shortcutRows(width: number): string[] {
  const room = Math.max(1, Math.min(ABOUT_CELLS, width - 2 - KEY_CELLS));
  const cells = SHORTCUTS.map(([key, about]) => `  ${key.padEnd(KEY_CELLS)}${dim(clip(about, room).padEnd(room))}`);
  if (width < 2 * (2 + KEY_CELLS + ABOUT_CELLS)) return cells;
  const half = Math.ceil(cells.length / 2);
  return cells.slice(0, half).map((cell, at) => cell + (cells[half + at] ?? ""));
}
