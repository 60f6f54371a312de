import { printable } from "@cambium/protocol";

const MARKUP = Symbol("markup");
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** HTML that only `html` can make, so text cannot be taken for it by mistake. */
export interface Markup {
  [MARKUP]: string;
}

type Piece = Markup | string | number | false | undefined | readonly Piece[];

/** A template in which every string is text. Attributes must be in double quotes. */
export function html(literals: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return { [MARKUP]: literals.reduce((all, literal, at) => all + sourceOf(pieces[at - 1]) + literal) };
}

export function sourceOf(piece: Piece): string {
  if (piece === false || piece === undefined) return "";
  if (typeof piece === "object") return MARKUP in piece ? piece[MARKUP] : piece.map(sourceOf).join("");
  return printable(String(piece)).replace(/[&<>"]/g, (char) => ENTITIES[char] ?? "");
}
