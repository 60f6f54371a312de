import { frontMatterOf, textField } from "@cambium/protocol";

export interface Template {
  description: string;
  usage: string | undefined;
  body: string;
}

const PLACEHOLDER = /(\\?)\$(?:(ARGUMENTS\b|\{ARGUMENTS\})|([1-9])(?![.,]?\d))/g;

/** Front matter that never ends is taken as part of the prompt. */
export function parseTemplate(text: string): Template {
  const { fields, body } = frontMatterOf(text) ?? { fields: new Map(), body: text.trim() };
  const field = (name: string): string | undefined => helpLine(textField(fields, name)) || undefined;
  const firstLine = helpLine(body.split("\n", 1)[0]?.replace(/^#+\s*/, "") ?? "");
  return { description: field("description") ?? firstLine, usage: field("usage") ?? field("argument-hint"), body };
}

function helpLine(text: string): string {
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
