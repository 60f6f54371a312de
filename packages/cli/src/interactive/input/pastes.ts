import { printable } from "@cambium/protocol";
import { counted } from "../text/cells.ts";

const MOST_LINES = 30;
const MOST_CHARACTERS = 3000;
const TOKEN = /\[Paste #\d+: [\d,]+ \w+\]/g;

/** Stands a short token in for a long paste, so that a draft of any size is quick to edit and fits the screen. */
export interface Pastes {
  fold(text: string): string;
  unfold(text: string): string;
  /** The length of the token that `text` ends with, which is deleted as one. */
  tokenAtEnd(text: string): number;
}

export function createPastes(): Pastes {
  const texts = new Map<string, string>();
  return {
    fold(raw) {
      const text = printable(raw);
      const lines = text.trimEnd().split("\n").length;
      if (lines <= MOST_LINES && text.length <= MOST_CHARACTERS) return text;
      const token = `[Paste #${texts.size + 1}: ${lines > 1 ? counted(lines, "line") : counted(text.length, "character")}]`;
      texts.set(token, text);
      return token;
    },
    unfold: (text) => text.replace(TOKEN, (token) => texts.get(token) ?? token),
    tokenAtEnd: (text) => texts.keys().find((token) => text.endsWith(token))?.length ?? 0,
  };
}
