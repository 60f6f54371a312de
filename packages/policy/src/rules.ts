import { unaliased } from "@cambium/protocol";

export type Verdict = "allow" | "ask" | "deny";

/** Rules by their text, or listed under their verdict: `{"bash": "ask"}` and `{"ask": ["bash"]}` say the same. */
export type Permissions = Record<string, Verdict | string[]>;

export interface Rule {
  /** As it was written: `bash(npm test*)`. */
  text: string;
  tool: string;
  pattern: string | undefined;
  verdict: Verdict;
  /** `permissions` is the configuration; the others are a person's answers and grants. */
  source: "permissions" | "session" | "saved";
  /** It was offered with a question, so nobody chose its wording. */
  answered?: boolean;
}

export const VERDICTS: readonly Verdict[] = ["allow", "ask", "deny"];

const SYNTAX = /^([^\s()]+)(?:\((.+)\))?$/s;

export function toolNamed(name: string): string {
  return unaliased(name.toLowerCase());
}

export function isRule(text: string): boolean {
  return SYNTAX.test(text.trim());
}

export function parseRule(text: string, verdict: Verdict, source: Rule["source"]): Rule {
  const [, tool = text, pattern] = SYNTAX.exec(text.trim()) ?? [];
  return { text, tool: toolNamed(tool), pattern: pattern?.trim(), verdict, source };
}

export function entriesOf(permissions: Permissions): [rule: string, verdict: Verdict][] {
  return Object.entries(permissions).flatMap(([key, value]): [string, Verdict][] =>
    Array.isArray(value) ? value.map((rule) => [rule, key as Verdict]) : [[key, value]],
  );
}

export function mergePermissions(earlier: Permissions, later: Permissions): Record<string, Verdict> {
  const merged = new Map<string, Verdict>();
  for (const [rule, verdict] of [...entriesOf(earlier), ...entriesOf(later)]) {
    if (merged.get(rule) !== "deny") merged.set(rule, verdict);
  }
  return Object.fromEntries(merged);
}

/** `*` stands for any text and `\*` for a star. It never backtracks, since an untrusted project writes patterns too. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...rest] = literalsOf(pattern);
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** As `matchesWildcard`, but `git *` also covers a bare `git`. `git:*` is read as `git *`. */
export function matchesCommand(pattern: string, command: string): boolean {
  const stem = /^(.*)[ :]\*$/s.exec(pattern)?.[1];
  if (stem === undefined) return matchesWildcard(pattern, command);
  return [pattern, stem, `${stem} *`].some((form) => matchesWildcard(form, command));
}

/** Whether a command of which only the start is known could turn out to match. */
export function mayMatchCommand(pattern: string, start: string): boolean {
  const [first = "", ...rest] = literalsOf(pattern.replace(/:\*$/, " *"));
  return first.startsWith(start) || (rest.length > 0 && start.startsWith(first));
}

/** The text between a pattern's wildcards. */
export function literalsOf(pattern: string): string[] {
  return pattern.split(/(?<!\\)\*/).map((piece) => piece.replaceAll("\\*", "*"));
}

export function escapeWildcards(text: string): string {
  return text.replaceAll("*", "\\*");
}
