import { CambiumError, shellWord } from "@cambium/protocol";

const MAX_CHARS = 20_000;
const SHELL_SYNTAX = /[|&;<>()`\n]/;
const PIECE = /[ \t\r]+|\\\r?\n|&&|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^ \t\r'"\\|&;<>()`\n]+)|./gs;
const AND = Symbol("&&");

/** One program with its arguments. */
export interface CommandLine {
  argv: [program: string, ...args: string[]];
  /** From a leading `cd DIRECTORY &&`. */
  directory: string | undefined;
  /** The same words, quoted so that a shell would expand nothing either. This is what rules are shown. */
  quoted: string;
}

/** Splits a line as a shell quotes. Nothing is expanded, and what only a shell could do is an error. */
export function parseCommandLine(line: string): CommandLine {
  if (line.length > MAX_CHARS) fail(`A command can have ${MAX_CHARS} characters at most.`);
  if (line.includes("\0")) fail("A command cannot hold a NUL character.");
  const words = wordsOf(line.replace(/^\s+/, ""));
  const [first, second, third] = words;
  const directory = first === "cd" && third === AND && second !== AND ? second : undefined;
  const [program, ...args] = words
    .slice(directory === undefined ? 0 : 3)
    .map((word) => (word === AND ? needsShell("&&") : word));
  if (!program) fail("The command is empty.");
  if (/^\w+=/.test(program)) needsShell("Setting a variable");
  return { argv: [program, ...args], directory, quoted: [program, ...args].map(shellWord).join(" ") };
}

function wordsOf(line: string): (string | typeof AND)[] {
  const words: (string | typeof AND)[] = [];
  let word: string | undefined;
  for (const { 0: piece, 1: single, 2: double, 3: escaped, 4: plain, index } of line.matchAll(PIECE)) {
    const text = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain;
    if (text !== undefined) {
      word = (word ?? "") + text;
      continue;
    }
    if (piece === "\n" && line.slice(index).trim() === "") break;
    if (piece.length === 1 && SHELL_SYNTAX.test(piece)) needsShell(piece === "\n" ? "A second line" : piece);
    if (/^['"\\]$/.test(piece)) fail(`The command has a ${piece} that is never closed.`);
    if (piece.startsWith("\\")) continue;
    if (word !== undefined) words.push(word);
    if (piece === "&&") words.push(AND);
    word = undefined;
  }
  return word === undefined ? words : [...words, word];
}

function needsShell(what: string): never {
  fail(`${what} needs a shell, and there is none here. Give one program and its arguments; "cd DIR &&" may go first.`);
}

function fail(message: string): never {
  throw new CambiumError("failed", message);
}
