export function tokensText(tokens: number): string {
  return tokens < 1000 ? String(tokens) : `${(tokens / 1000).toFixed(1).replace(/\.0$/, "")}K`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function oneLine(text: string, length: number): string {
  const flat = text
    .trimStart()
    .slice(0, length * 8)
    .replace(/\s+/g, " ")
    .trim();
  return flat.length <= length ? flat : `${flat.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The head and tail of a text, around a line that says how to get the rest, if it has a label. */
export function clipped(text: string, length: number, label?: string): string {
  if (text.length <= length + 80) return text;
  const half = Math.max(1, Math.floor(length / 2));
  const gap = `[${text.length - 2 * half} characters left out${label ? `; recall ${label}` : ""}]`;
  return `${text.slice(0, half)}\n${gap}\n${text.slice(-half)}`.toWellFormed();
}
