const FENCE = /^( {0,12})(`{3,40}(?=[^`]*$)|~{3,40}(?!~))(.*)$/;

/** No part is longer, however little it takes as an event. */
const MAX_CHARS = 24_000;

interface Fence {
  /** The lines that open it again and close it. */
  open: string;
  close: string;
}

/** Cuts Markdown into parts that each fit, at a paragraph or a line where it can. A cut code block is closed and reopened. */
export function splitMarkdown(text: string, fits: (part: string) => boolean): string[] {
  const parts: string[] = [];
  let fence: Fence | undefined;
  let size = MAX_CHARS;
  for (let at = 0; at < text.length; ) {
    const piece = pieceAt(text, at, size);
    const opened = fence ? `${fence.open}\n${piece}` : piece;
    const left = openFence(opened);
    const last = at + piece.length === text.length;
    const part = left && !last ? `${opened.replace(/\n$/, "")}\n${left.close}` : opened;
    if (!fits(part) && piece.length > 2) {
      size = Math.max(2, Math.floor(piece.length * 0.75));
      continue;
    }
    if (piece.trim() !== "") parts.push(part);
    at += piece.length;
    fence = left;
    size = Math.min(MAX_CHARS, Math.ceil(size / 0.75));
  }
  return parts;
}

function pieceAt(text: string, at: number, size: number): string {
  const window = text.slice(at, at + size);
  if (at + size >= text.length) return window;
  for (const boundary of ["\n\n", "\n", " "]) {
    const found = window.lastIndexOf(boundary);
    if (found > size / 2) return window.slice(0, found + boundary.length);
  }
  return /[\ud800-\udbff]$/.test(window) ? window.slice(0, -1) : window;
}

function openFence(text: string): Fence | undefined {
  let fence: Fence | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, indent, marks, info = ""] = FENCE.exec(line) ?? [];
    if (!marks) continue;
    if (!fence) fence = { open: `${indent}${marks}${info.slice(0, 30)}`, close: `${indent}${marks}` };
    else if (marks.startsWith(fence.close.trim()) && info.trim() === "") fence = undefined;
  }
  return fence;
}
