export interface Template {
  description: string;
  usage: string | undefined;
  body: string;
}

const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const PLACEHOLDER = /(\\?)\$(?:(ARGUMENTS\b|\{ARGUMENTS\})|([1-9])(?![.,]?\d))/g;

/** People write front matter that no YAML parser would take, such as a colon in a description, so none is used. */
export function parseTemplate(text: string): Template {
  const [head = "", fields = ""] = FRONT_MATTER.exec(text) ?? [];
  const body = text.slice(head.length).trim();
  const firstLine = oneLine(body.split("\n", 1)[0]?.replace(/^#+\s*/, "") ?? "");
  const usage = field(fields, "usage") ?? field(fields, "argument[-_]hint");
  return { description: field(fields, "description") ?? firstLine, usage, body };
}

function field(fields: string, name: string): string | undefined {
  const value = new RegExp(String.raw`^${name}[ \t]*:(?:[ \t]*[>|][+-]?[ \t]*$)?(.*(?:\n[ \t]+.*)*)`, "im").exec(
    fields,
  )?.[1];
  return oneLine((value ?? "").trim().replace(/^(["'])(.*)\1$/s, "$2")) || undefined;
}

function oneLine(text: string): string {
  return text
    .slice(0, 200)
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/** Fills in `$ARGUMENTS` and `$1` to `$9` in one pass, so that an argument stays text. Unused arguments go at the end. */
export function fillTemplate(body: string, args: string): string {
  const found = args
    .matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)
    .take(10)
    .toArray();
  const words = found.map(([word, double, single]) => double ?? single ?? word);
  let used = 0;
  const filled = body.replace(PLACEHOLDER, (whole, escaped: string, all?: string, position?: string) => {
    if (escaped) return whole.slice(1);
    used = Math.max(used, all ? Number.POSITIVE_INFINITY : Number(position));
    return all ? args : (words[Number(position) - 1] ?? "");
  });
  const unused = args.slice(found[used]?.index ?? args.length);
  return unused === "" ? filled : `${filled}\n\n${unused}`;
}
