/** The top-level keys of a front matter, in lower case, each with its lines as they were written. */
export type FrontMatterFields = ReadonlyMap<string, readonly string[]>;

export interface FrontMatter {
  fields: FrontMatterFields;
  body: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
const KEY = /^(\s*)["']?([A-Za-z][\w-]*)["']?[ \t]*:(?!\/\/)[ \t]*(.*)$/s;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };

/**
 * Splits the file of a skill, a rule or a command, unless its front matter never ends. This is no YAML parser, on
 * purpose: real descriptions hold bare colons, stray quotes and tabs that YAML rejects, and loading one takes longer
 * than reading hundreds of skills.
 */
export function frontMatterOf(text: string): FrontMatter | undefined {
  const opening = OPENING.exec(text);
  if (!opening) return { fields: new Map(), body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) return undefined;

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
export function textField(fields: FrontMatterFields, key: string): string {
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
