import { CambiumError } from "@cambium/protocol";

const PIECE = /\s+|'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\|&;<>`]+)/sy;

/** Splits a line at spaces, with a shell's quotes and backslash. Nothing is expanded. */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let inWord = false;
  for (let at = 0; at < line.length; at = PIECE.lastIndex) {
    if (!inWord && line[at] === "#") break;
    PIECE.lastIndex = at;
    const match = PIECE.exec(line);
    if (!match) throw new CambiumError("config", faultAt(line[at] ?? ""));
    const [, single, double, escaped, plain] = match;
    const piece = single ?? double?.replace(/\\(["\\])/g, "$1") ?? escaped ?? plain;
    if (piece !== undefined) words.push((inWord ? words.pop() : "") + piece);
    inWord = piece !== undefined;
  }
  return words;
}

function faultAt(character: string): string {
  if (/['"\\]/.test(character)) return `The line ends inside ${character}. Close it.`;
  return `tsh runs one tool a line, and ${character} means nothing to it. Quote it, or use: shell.exec 'COMMAND'`;
}
