import { type Content, textOf } from "./content.ts";

const OPENING = /^\n\n<file path=("(?:[^"\\]|\\.)*")>\n/;
/** How a room puts what someone said. */
const SPOKEN = /^<message id="\w+" from=[^\n]*>\n([\s\S]*)\n<\/message>$/m;

/** A file's text, as a block of the message that names it. */
export function attachedFile(path: string, text: string): Content {
  return { type: "text", text: `\n\n<file path=${JSON.stringify(path)}>\n${text}\n</file>\n\n` };
}

/** The path of an attached file, if this text is one. */
export function attachedPath(text: string): string | undefined {
  return OPENING.exec(text)?.[1]
    ?.slice(1, -1)
    .replace(/\\(["\\])/g, "$1");
}

/** A message's own words, without the files that were attached to it or the element that names its speaker. */
export function wordsOf(content: readonly Content[]): string {
  const text = textOf(content.filter((block) => block.type !== "text" || !OPENING.test(block.text)));
  return SPOKEN.exec(text)?.[1] ?? text;
}
