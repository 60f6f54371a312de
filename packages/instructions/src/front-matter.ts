import { CambiumError } from "@cambium/protocol";

/** The top-level keys of a front matter, in lower case, each with its lines as they were written. */
export type Fields = ReadonlyMap<string, readonly string[]>;

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
const KEY = /^(\s*)["']?([A-Za-z][\w-]*)["']?[ \t]*:(?!\/\/)[ \t]*(.*)$/s;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };

/**
 * Splits the file of a skill or a rule. This is no YAML parser, on purpose: real descriptions hold bare colons, stray quotes and
 * tabs that YAML rejects, and loading one takes longer than reading hundreds of skills.
 */
export function splitFrontMatter(text: string): { fields: Fields; body: string } {
  const opening = OPENING.exec(text);
  if (!opening) return { fields: new Map(), body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new CambiumError("failed", 'its front matter never ends. Close it with a line of "---".');

  const fields = new Map<string, string[]>();
  let current: string[] = [];
  let margin = Number.POSITIVE_INFINITY;
  for (const line of rest.slice(0, closing.index).split("\n")) {
    const [, indent = "", key, value = ""] = KEY.exec(line) ?? [];
    if (key !== undefined && indent.length <= margin) {
      margin = indent.length;
      current = [value];
      fields.set(key.toLowerCase().replaceAll("_", "-"), current);
    } else if (!line.startsWith("#")) current.push(line);
  }
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** A value as one line of text, whichever of YAML's styles it was written in. */
export function textField(fields: Fields, key: string): string {
  const [first = "", ...more] = fields.get(key) ?? [];
  const block = /^[>|][+\-\d]{0,2}\s*(#.*)?$/.test(first);
  const value = [...(block ? [] : [first]), ...more].join(" ").trim();
  return (block ? value : unquoted(value)).replace(/\s{2,}|[^\S ]/g, " ").trim();
}

function unquoted(value: string): string {
  const double = /^"((?:[^"\\]|\\.)*)"(?:\s+#.*)?$/s.exec(value)?.[1];
  if (double !== undefined) {
    return double.replace(/\\(u[\da-fA-F]{4}|["\\/nt])/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
  }
  const single = /^'((?:[^']|'')*)'(?:\s+#.*)?$/s.exec(value)?.[1];
  if (single !== undefined) return single.replaceAll("''", "'");
  // In a sentence, " #" is far more often an issue or a channel than a comment.
  return /^(["']).*\1$/s.test(value) ? value.slice(1, -1) : value.replace(/^(\S+)\s+#\s.*$/s, "$1");
}

export function flagField(fields: Fields, key: string): boolean {
  return fields.has(key) && /^(true|yes|on|1)\b/i.test(textField(fields, key));
}

export interface Requirements {
  env: string[];
  bins: string[];
}

/** Reads `requires` as a list or a map, in block or flow style. A bare name in capitals is a variable. */
export function requirementsField(fields: Fields): Requirements {
  const needs: Requirements = { env: [], bins: [] };
  const lines = fields.get("requires");
  if (!lines) return needs;
  const text = lines.map((line) => line.replace(/(^|\s)#.*/, "")).join(" ");
  let kind: string | undefined;
  for (const [, word = "", colon] of text.matchAll(/(\w[\w.+-]*)["']?[ \t]*(:)?/g)) {
    if (colon) kind = word.toLowerCase();
    else if (kind === undefined ? /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(word) : kind === "env") needs.env.push(word);
    else if (kind === "bin" || kind === "bins") needs.bins.push(word);
  }
  return needs;
}
