export function numbered(line: number, text: string): string {
  return `${line}\t${text}`;
}

/** Like `slice`, but never through the middle of a surrogate pair. */
export function sliceText(text: string, start: number, end: number): string {
  return text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}
