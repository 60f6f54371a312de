export interface Excerpt {
  /** Line numbers, from 1. */
  from: number;
  to: number;
  /** The file's own lines. */
  lines: string[];
}

/** As `read_file` and `grep_files` put them before a line. */
const LINE_NUMBER = /^ *\d+(?:\t|[:|→-] ?)/gm;

/** Finds a quote, whatever its whitespace, as near to the cited line as it occurs. */
export function findQuote(text: string, quote: string, cited: number): Excerpt | undefined {
  const lines = text.split(/\r?\n/);
  const starts: number[] = [];
  let flat = "";
  for (const line of lines) {
    starts.push(flat.length);
    const words = squeezed(line);
    if (words !== "") flat += `${words} `;
  }
  const aim = starts[Math.min(Math.max(Math.trunc(cited), 1), lines.length) - 1] ?? 0;
  const lineAt = (offset: number): number => starts.findLastIndex((start) => start <= offset) + 1;

  for (const wanted of new Set([squeezed(quote), squeezed(quote.replace(LINE_NUMBER, ""))])) {
    if (wanted === "") continue;
    const [nearest] = [flat.indexOf(wanted, aim), flat.lastIndexOf(wanted, aim)]
      .filter((offset) => offset >= 0)
      .sort((a, b) => Math.abs(lineAt(a) - cited) - Math.abs(lineAt(b) - cited));
    if (nearest === undefined) continue;
    const [from, to] = [lineAt(nearest), lineAt(nearest + wanted.length - 1)];
    const own = lines.slice(from - 1, to);
    // A minified file has lines far longer than any quote from them.
    const long = own.some((line) => line.length > wanted.length + 500);
    return { from, to, lines: long ? [`… ${wanted} …`] : own };
  }
  return undefined;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
