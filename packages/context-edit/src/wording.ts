export function tokensText(tokens: number): string {
  return tokens < 1000 ? String(tokens) : `${(tokens / 1000).toFixed(1).replace(/\.0$/, "")}K`;
}

/** The head and tail of a text, around a line that says how to get the rest, if it has a label. */
export function clipped(text: string, length: number, label?: string): string {
  if (text.length <= length + 80) return text;
  const half = Math.max(1, Math.floor(length / 2));
  const gap = `[${text.length - 2 * half} characters left out${label ? `; recall ${label}` : ""}]`;
  return `${text.slice(0, half)}\n${gap}\n${text.slice(-half)}`.toWellFormed();
}
