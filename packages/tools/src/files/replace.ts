import { type Document, type Splice, spliced } from "./document.ts";
import { failure } from "./failure.ts";
import { looseMatches, reindented } from "./loose-match.ts";
import { nearestText, places } from "./nearest-text.ts";

const SPACE_INDENT = /^ {2,}\S/m;

export interface Replacement {
  old_text: string;
  new_text: string;
  all?: boolean | undefined;
}

export interface Replaced {
  document: Document;
  count: number;
  /** Whether some text matched only with its white space set aside. */
  loose: boolean;
  /** Whether lines indented with spaces went into a file that had only tabs. */
  spacesAmongTabs: boolean;
}

/** Applies the replacements in order, each to the result of the last. Throws at the first that does not fit. */
export function replaceAll(original: Document, replacements: readonly Replacement[], path: string): Replaced {
  const result = { document: original, count: 0, loose: false };
  for (const [index, replacement] of replacements.entries()) {
    const found = splicesFor(result.document.text, replacement, path);
    if ("problem" in found) {
      const which = `Edit ${index + 1} of ${replacements.length} failed, so none was made. `;
      const shifted = index > 0 && found.problem.includes("\n") ? "\n[As the earlier edits would leave the file.]" : "";
      throw failure((replacements.length > 1 ? which : "") + found.problem + shifted);
    }
    result.document = spliced(result.document, found.splices);
    result.count += found.splices.length;
    result.loose ||= found.loose;
  }
  const tabsOnly = /^\t/m.test(original.text) && !SPACE_INDENT.test(original.text);
  return { ...result, spacesAmongTabs: tabsOnly && SPACE_INDENT.test(result.document.text) };
}

function splicesFor(
  text: string,
  { old_text, new_text, all }: Replacement,
  path: string,
): { splices: Splice[]; loose: boolean } | { problem: string } {
  const [quote, replacement] = [asRead(old_text), asRead(new_text)];
  if (quote === "") return { problem: "old_text is empty. Quote the text to replace, or use write_file to append." };
  if (quote === replacement) return { problem: "old_text and new_text are the same, so there is nothing to change." };

  // Overlapping occurrences are rival readings of one quote, but only separate ones can all be replaced.
  const exact = quote.isWellFormed() ? occurrences(text, quote, all ? quote.length : 1) : [];
  const loose = exact.length > 0 ? [] : looseMatches(text, quote);
  const starts = exact.length > 0 ? exact : loose.map(({ start }) => start);
  if (starts.length > 1 && !all) {
    const advice = "Quote more of the surrounding text, or set all to replace each one.";
    const lead = quote.length - quote.replace(/^\n+(?=.)/, "").length;
    const where = places(
      text,
      starts.map((start) => start + lead),
    );
    return { problem: `old_text occurs ${starts.length} times in ${path}. ${advice}\n${where}` };
  }
  if (exact.length > 0) {
    return { splices: exact.map((start) => ({ start, end: start + quote.length, text: replacement })), loose: false };
  }
  const splices = loose.map((match) => reindented(text, match, quote, replacement));
  if (splices.length > 0 && splices.every((splice) => splice !== undefined)) return { splices, loose: true };
  return { problem: notFound(text, quote, replacement, path) };
}

function asRead(text: string): string {
  return text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
}

function occurrences(text: string, quote: string, step: number): number[] {
  const found: number[] = [];
  for (let at = text.indexOf(quote); at >= 0; at = text.indexOf(quote, at + step)) found.push(at);
  return found;
}

function notFound(text: string, quote: string, replacement: string, path: string): string {
  const bare = quote.replace(/^ *\d+\t/gm, "");
  if (bare !== quote && bare.trim() !== "" && text.includes(bare)) {
    return `old_text is not in ${path}: it includes the line numbers that read_file adds. Leave them out.`;
  }
  const applied = replacement.trim().length >= 8 && !quote.includes(replacement) && text.includes(replacement);
  const hint = applied ? " new_text is, so the edit may have been made already." : "";
  return `old_text is not in ${path}.${hint} ${nearestText(text, quote) ?? "Nothing like it is there; read the file."}`;
}
