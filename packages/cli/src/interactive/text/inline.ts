import { Lexer, type MarkedToken, type Token } from "marked";
import { bold, cyan, dim, italic, struck, underline } from "./style.ts";

/** Emphasis is matched in quadratic time, so a longer line is shown as it was written. */
const LONGEST_LINE = 4000;

/** Styles the Markdown within one line. */
export function inline(text: string): string {
  return text.length > LONGEST_LINE || !/[*_`~[\\]/.test(text) ? text : styled(Lexer.lexInline(text));
}

function styled(tokens: readonly Token[]): string {
  return (tokens as MarkedToken[]).map(styledToken).join("");
}

function styledToken(token: MarkedToken): string {
  switch (token.type) {
    case "strong":
      // `__init__` is a name far more often than it is emphasis.
      return token.raw.startsWith("_") ? token.raw : bold(styled(token.tokens));
    case "em":
      return italic(styled(token.tokens));
    case "del":
      return token.raw.startsWith("~~") ? struck(styled(token.tokens)) : token.raw;
    case "codespan":
      return cyan(token.text);
    case "escape":
      return token.text;
    case "link":
    case "image":
      if (!/^!?\[/.test(token.raw) || token.text === token.href) return underline(token.text);
      return `${underline(styled(token.tokens))} ${dim(`(${token.href})`)}`;
    default:
      return token.raw;
  }
}
