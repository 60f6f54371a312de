import { CambiumError, type FrontMatter, type FrontMatterFields, frontMatterOf, textField } from "@cambium/protocol";

export function splitFrontMatter(text: string): FrontMatter {
  const split = frontMatterOf(text);
  if (!split) throw new CambiumError("failed", 'its front matter never ends. Close it with a line of "---".');
  return split;
}

export function flagField(fields: FrontMatterFields, key: string): boolean {
  return fields.has(key) && /^(true|yes|on|1)\b/i.test(textField(fields, key));
}

export interface Requirements {
  env: string[];
  bins: string[];
}

/** Reads `requires` as a list or a map, in block or flow style. A bare name in capitals is a variable. */
export function requirementsField(fields: FrontMatterFields): Requirements {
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
