import type { Node } from "web-tree-sitter";
import { type Analysis, addOpaque, type Cwds, Unreadable } from "./analysis.ts";
import { unescaped, type Word } from "./word.ts";

export interface WordScope {
  analysis: Analysis;
  cwds: Cwds;
  /** Judges the commands within a substitution. */
  substitute(node: Node): void;
}

interface Piece {
  text: string;
  /** As written, when the shell may expand it. */
  bare?: string;
  /** Present when the piece is unknown. */
  guesses?: string[];
}

const EXPANSIONS = new Set([
  "simple_expansion",
  "expansion",
  "command_substitution",
  "process_substitution",
  "arithmetic_expansion",
]);

export const WORD_TYPES: ReadonlySet<string> = new Set([
  ...EXPANSIONS,
  ...["word", "number", "string", "raw_string", "ansi_c_string", "translated_string", "concatenation"],
  ...["brace_expression", "command_name", "regex", "extglob_pattern"],
]);

/** Subscripts, offsets, `${!x}` and `${x@P}` evaluate a variable's value as code; these forms do not. */
const INERT_EXPANSION = /^\$\{#?(\w+|[@*#?$!-])((:?[-+?]|##?|%%?|\/\/?|\^\^?|,,?)[^`$<>]*)?\}$/s;

const MAX_GUESSES = 50;

export function readWord(node: Node, scope: WordScope): Word {
  const { downloads } = scope.analysis;
  const word = wordOf(withHome(piecesOf(node, scope), scope), scope.analysis.downloads > downloads);
  const [, variable = ""] = /^\$\{?(\w+)\}?$/.exec(word.known ? "" : word.text) ?? [];
  return { ...word, quoted: node.type === "string", made: scope.analysis.made.get(variable) };
}

/** The body of a here-document whose delimiter is not quoted. */
export function readExpandedText(node: Node, scope: WordScope): Word {
  const { downloads } = scope.analysis;
  return wordOf(interpolated(node, 0, scope), scope.analysis.downloads > downloads);
}

function wordOf(pieces: Piece[], downloaded: boolean): Word {
  const text = pieces.map((piece) => piece.text).join("");
  const word: Word = { text, known: pieces.every((piece) => !piece.guesses), downloaded };
  if (pieces.some((piece) => piece.guesses?.length)) {
    word.guesses = pieces.reduce(
      (starts, { text, guesses }) =>
        starts.flatMap((start) => (guesses?.length ? guesses : [text]).map((end) => start + end)).slice(0, MAX_GUESSES),
      [""],
    );
  }
  if (pieces.some(({ bare }) => bare && /[*?[{]/.test(bare))) {
    word.pattern = pieces.map(({ text, bare }) => bare ?? text.replace(/[\\*?[\]{},]/g, "\\$&")).join("");
  }
  return word;
}

function withHome(pieces: Piece[], scope: WordScope): Piece[] {
  const [first, ...rest] = pieces;
  // bash also expands the tilde in a word that looks like an assignment, such as `if=~/a`.
  const [, key = "", tilde, bare = ""] = /^(\w+=)?(~[^/]*)(.*)$/s.exec(first?.bare ?? "") ?? [];
  if (tilde === undefined) return pieces;
  const home = tilde === "~" ? variable("HOME", tilde, scope) : { text: tilde, guesses: [`/home/${tilde.slice(1)}`] };
  return [{ text: key }, home, { text: unescaped(bare), bare }, ...rest];
}

function variable(name: string, written: string, { analysis, cwds }: WordScope): Piece {
  const assigned = analysis.variables.get(name);
  if (!assigned && name === "HOME") return { text: analysis.places.home };
  if (!assigned && name === "PWD" && cwds.length === 1 && cwds[0] !== undefined) return { text: cwds[0] };
  return { text: written, guesses: assigned ?? [] };
}

function piecesOf(node: Node, scope: WordScope): Piece[] {
  const text = node.text;
  switch (node.type) {
    case "command_name":
    case "concatenation":
      if (node.children.map((child) => child.text).join("") !== text) throw new Unreadable();
      return node.children.flatMap((child) => piecesOf(child, scope));
    case "raw_string":
      return [{ text: text.slice(1, -1) }];
    case "ansi_c_string":
      return [text.includes("\\") ? { text, guesses: [] } : { text: text.slice(2, -1) }];
    case "string":
      return interpolated(node, 1, scope);
    case "translated_string":
      return node.namedChildren.flatMap((child) => piecesOf(child, scope));
    default:
      if (EXPANSIONS.has(node.type)) return [expansion(node, scope)];
      // The grammar lets a word swallow a line break before a backslash, and misses some substitutions.
      if (/[\s`]|\$[\w({[]/.test(text.replace(/\\[^\n]/g, ""))) throw new Unreadable();
      return [text === "$" ? { text, guesses: [] } : { text: unescaped(text), bare: text }];
  }
}

/** Text in which only substitutions and a few escapes count. It is taken from the source: the tree drops newlines. */
function interpolated(node: Node, quote: number, scope: WordScope): Piece[] {
  const source = node.text;
  const pieces: Piece[] = [];
  let at = quote;
  const takeUntil = (end: number): void => {
    const raw = source.slice(at, end);
    const active = raw.replace(/\\./gs, (pair) => (pair === "\\\n" ? "" : "_"));
    if (/`|\$[({[]/.test(active)) throw new Unreadable();
    const text = raw.replace(quote ? /\\([$`"\\])|\\\n/g : /\\([$`\\])|\\\n/g, "$1");
    pieces.push(/\$[\w@*]/.test(active) ? { text, guesses: [] } : { text });
  };
  for (const child of node.namedChildren.filter(({ type }) => EXPANSIONS.has(type))) {
    takeUntil(child.endIndex - node.startIndex - child.text.trimStart().length);
    pieces.push(expansion(child, scope));
    at = child.endIndex - node.startIndex;
  }
  takeUntil(source.length - quote);
  return pieces;
}

function expansion(node: Node, scope: WordScope): Piece {
  const text = node.text.trimStart();
  if (text === "$(pwd)") return variable("PWD", text, scope);
  if (node.type === "command_substitution" || node.type === "process_substitution") {
    // The grammar joins neighbouring backquotes into one and does not see nested ones.
    if (text.startsWith("`") && /`|\\[$\\]/.test(text.slice(1, -1))) throw new Unreadable();
    scope.substitute(node);
    return node.type === "process_substitution" ? { text: "/dev/fd/63" } : { text, guesses: [] };
  }
  const name = /^\$(?:(\w+)|\{(\w+)\})$/.exec(text);
  if (name) return variable(name[1] ?? name[2] ?? "", text, scope);
  const inert = /^\$.$/.test(text) || INERT_EXPANSION.test(text) || /^\$\(\([\d\s()*/%+-]*\)\)$/.test(text);
  if (!inert) {
    addOpaque(scope.analysis, text);
    readWordsWithin(node, scope);
  }
  return { text, guesses: [] };
}

/** Finds the substitutions in a test, an array or arithmetic, whose own values do not matter. */
export function readWordsWithin(node: Node, scope: WordScope): void {
  for (const child of node.namedChildren) {
    if (EXPANSIONS.has(child.type) || child.type === "string") piecesOf(child, scope);
    else if (child.childCount > 0) readWordsWithin(child, scope);
    else if (child.type !== "raw_string" && /`|[$<>]\(/.test(child.text)) throw new Unreadable();
  }
}
