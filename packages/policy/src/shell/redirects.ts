import type { Node } from "web-tree-sitter";
import { type Stdin, Unreadable } from "./analysis.ts";
import { readExpandedText, readWord, type WordScope } from "./read-word.ts";
import { touchesOf } from "./touches.ts";
import { expand, literal, type Word } from "./word.ts";

export interface Redirected {
  stdin: Stdin;
  /** The grammar files the arguments that follow a redirection under it: `git >log clean -f`. */
  words: Node[];
}

/** Adds a part for each file that is opened. No rule for the command covers them. */
export function readRedirects(nodes: readonly Node[], scope: WordScope): Redirected {
  const result: Redirected = { stdin: undefined, words: [] };
  for (const node of nodes) {
    if (node.type === "heredoc_redirect") {
      result.stdin = { kind: "text", word: hereDocument(node, scope) };
      const nested = readRedirects(node.childrenForFieldName("redirect"), scope);
      result.words.push(...node.childrenForFieldName("argument"), ...nested.words);
      continue;
    }
    const operator = node.children.find((child) => !child.isNamed)?.type ?? "";
    const targets = node.namedChildren.filter((child) => child.type !== "file_descriptor");
    const target = operator.endsWith("-") ? undefined : targets.shift();
    result.words.push(...targets);
    if (!target) continue;
    const word = readWord(target, scope);
    if (operator === "<<<") result.stdin = { kind: "text", word };
    else if (!(operator.endsWith("&") && /^(\d+-?|-)$/.test(word.text))) {
      const reads = operator.startsWith("<");
      if (reads) result.stdin = { kind: "stream", downloaded: word.downloaded };
      addFile(word, reads ? "read" : "write", scope);
    }
  }
  return result;
}

function addFile(word: Word, how: "read" | "write", { analysis, cwds }: WordScope): void {
  const part = { byProgram: true, readOnly: false, touches: [], flags: [] };
  const text = `${how === "read" ? "<" : ">"} ${word.text}`;
  if (/^\/dev\/(tcp|udp)\//.test(word.text)) {
    const flag = { kind: "other machines", does: "opens a network connection", leaves: true } as const;
    analysis.parts.push({ ...part, kind: "command", text, flags: [flag] });
    return;
  }
  for (const cwd of cwds) {
    const { touches, certain } = touchesOf(
      expand(word, cwd).map((one) => ({ word: one, how })),
      cwd,
    );
    if (!certain) analysis.parts.push({ ...part, kind: "command", text, touches });
    else {
      for (const touch of touches) {
        analysis.parts.push({ ...part, kind: how, text: touch.real, readOnly: how === "read", touches: [touch] });
      }
    }
  }
}

function hereDocument(node: Node, scope: WordScope): Word {
  const child = (type: string): Node | undefined => node.children.find((one) => one.type === type);
  const start = child("heredoc_start")?.text ?? "";
  const body = child("heredoc_body");
  const delimiter = start.replace(/['"\\]/g, "");
  // The grammar is looser than bash about which line ends the text, and what follows it is run.
  const lines = node.text.split("\n").map((line) => (child("<<-") ? line.replace(/^\t+/, "") : line));
  if (lines.indexOf(delimiter, 1) !== lines.length - 1) throw new Unreadable();
  if (!body) return literal("");
  // It can also take a first line that starts with a backslash for more of the command.
  const [head = ""] = node.text.slice(0, body.startIndex - node.startIndex).split(/\n\s*$/);
  if (/(?<!\\)\n/.test(head)) throw new Unreadable();
  return start === delimiter ? readExpandedText(body, scope) : literal(body.text);
}
