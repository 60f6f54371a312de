import type { IBufferCell, IBufferLine, Terminal } from "@xterm/headless";

const CELL = { width: 8.4, height: 19 };
const MARGIN = 20;
const BACKGROUND = "#14181c";
const FOREGROUND = "#d8dee4";
const PALETTE = [BACKGROUND, "#f47067", "#7ccf84", "#e3b341", "#6cb6ff", "#d2a8ff", "#56d4dd", FOREGROUND];

const colourOf = (cell: IBufferCell): string => (cell.isFgPalette() && PALETTE[cell.getFgColor() % 8]) || FOREGROUND;

function inversesOf(line: IBufferLine, y: number): string[] {
  return Array.from({ length: line.length }, (_, x) => line.getCell(x)).flatMap((cell, x) => {
    const place = `x="${(MARGIN + x * CELL.width).toFixed(1)}" y="${MARGIN + y * CELL.height}"`;
    return cell?.isInverse()
      ? `<rect ${place} width="${CELL.width}" height="${CELL.height}" fill="${colourOf(cell)}"/>`
      : [];
  });
}

function attributesOf(cell: IBufferCell): string {
  return [
    cell.isInverse() ? ` fill="${BACKGROUND}"` : cell.isFgPalette() && ` fill="${colourOf(cell)}"`,
    cell.isBold() && ' font-weight="bold"',
    cell.isItalic() && ' font-style="italic"',
    cell.isDim() && ' opacity=".6"',
    cell.isStrikethrough() && ' text-decoration="line-through"',
  ]
    .filter(Boolean)
    .join("");
}

/** Each run is pinned to its cells, so that the columns line up in whichever font the reader has. */
function runsOf(line: IBufferLine, y: number): string[] {
  const runs: { x: number; text: string; attributes: string; closed: boolean }[] = [];
  for (let x = 0; x < line.length; x++) {
    const cell = line.getCell(x);
    const text = cell?.getChars().trim();
    if (!cell || !text) continue;
    const [last, attributes] = [runs.at(-1), attributesOf(cell)];
    const closed = !/^[ -~─]$/.test(text);
    const gap = last ? x - last.x - last.text.length : 0;
    if (last?.attributes === attributes && gap <= 1 && !last.closed && !closed) last.text += " ".repeat(gap) + text;
    else runs.push({ x, text, attributes, closed });
  }
  return runs.map(({ x, text, attributes }) => {
    const place = `x="${(MARGIN + x * CELL.width).toFixed(1)}" y="${MARGIN + y * CELL.height + 14}"`;
    const length = text.length > 1 ? ` textLength="${(text.length * CELL.width).toFixed(1)}"` : "";
    return `<text ${place}${length}${attributes}>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;
  });
}

/** The first rows of an emulator's buffer as a picture. */
export function svgOf({ buffer, cols }: Terminal, rows: number, title: string): string {
  const [width, height] = [Math.ceil(cols * CELL.width) + 2 * MARGIN, rows * CELL.height + 2 * MARGIN];
  const lines = Array.from({ length: rows }, (_, y) => buffer.active.getLine(y));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${title}</title>`,
    `<rect width="100%" height="100%" rx="10" fill="${BACKGROUND}"/>`,
    `<g font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="${FOREGROUND}">`,
    ...lines.flatMap((line, y) => (line ? [...inversesOf(line, y), ...runsOf(line, y)] : [])),
    "</g>\n</svg>\n",
  ].join("\n");
}
