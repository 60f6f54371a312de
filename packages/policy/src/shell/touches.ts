import type { Touch } from "../part.ts";
import { expandHome, under } from "../paths.ts";
import { locate } from "../places.ts";
import type { Word } from "./word.ts";

/** What a program does with one of its words. */
export interface Use extends Pick<Touch, "how" | "opens" | "recursive" | "unopened"> {
  word: Word;
}

const NO_FILE = /^(-|\/dev\/(null|zero|u?random|std(in|out|err)|fd\/\d+))?$/;

/** `certain` is false when one of the paths is known only at run time. Its likely values are still judged. */
export function touchesOf(uses: readonly Use[], cwd: string | undefined): { touches: Touch[]; certain: boolean } {
  const touches: Touch[] = [];
  let certain = true;
  for (const { word, ...use } of uses) {
    certain &&= word.known;
    const how = word.tree && use.how === "read" ? "search" : use.how;
    for (const text of word.guesses?.length ? word.guesses : [word.text]) {
      if (NO_FILE.test(text) || (how === "name" && (text.length > 1_024 || text.includes("\n")))) continue;
      if (cwd === undefined && !text.startsWith("/")) certain = false;
      else touches.push({ ...locate(under(cwd ?? "/", text)), ...use, how });
    }
  }
  return { touches, certain };
}

const MAX_MENTIONS = 300;

/** The things that look like paths in text that cannot be read properly. */
export function mentionsIn(tokens: Iterable<string>, home: string): Use[] {
  const paths = [...new Set(tokens)].filter((token) => /[./]/.test(token) && /\w/.test(token));
  return paths
    .slice(0, MAX_MENTIONS)
    .map((text) => ({ how: "name", word: { text: expandHome(text, home), known: true } }));
}
