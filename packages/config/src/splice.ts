/** The white space before an offset, if nothing else is before it on its line. */
export function indentAt(text: string, offset: number): string | undefined {
  const before = text.slice(text.slice(0, offset).lastIndexOf("\n") + 1, offset);
  return before.trim() === "" ? before : undefined;
}

/** Takes the whole line when nothing else is on it. */
export function withoutRange(text: string, offset: number, length: number): string {
  const indent = indentAt(text, offset);
  const [after = "", lineEnd] = /^[ \t]*(\r?\n)?/.exec(text.slice(offset + length)) ?? [];
  if (indent !== undefined && lineEnd)
    return splice(text, offset - indent.length, indent.length + length + after.length, "");
  return splice(text, offset, length + (lineEnd ? 0 : after.length), "");
}

export function splice(text: string, offset: number, length: number, replacement: string): string {
  return text.slice(0, offset) + replacement + text.slice(offset + length);
}
