import picomatch from "picomatch/posix.js";
import { under } from "../paths.ts";
import { entriesIn } from "../tree.ts";

/** One word of a command, without its quotes. */
export interface Word {
  /** Its value, with anything that is unknown left as it was written. */
  text: string;
  /** False when it depends on a variable or on a command's output. */
  known: boolean;
  /** Values that an unknown word may take, from assignments in the same line. */
  guesses?: string[];
  /** The word with its quoted characters escaped, when it has wildcards or braces for the shell to expand. */
  pattern?: string;
  /** It is in double quotes, so it stays one word. */
  quoted?: boolean;
  /** It stands for any file below `text`, as `{}` does in `find -exec`. */
  tree?: boolean;
  /** With `tree`: only what a build makes again, as after `find -name __pycache__`. */
  named?: boolean;
  /** It is a variable that holds something which the line itself has made, with `&` or `mktemp`. */
  made?: "process" | "temporary" | undefined;
  /** It holds, or names a pipe that carries, something fetched from the network. */
  downloaded?: boolean;
}

export function literal(text: string): Word {
  return { text, known: true };
}

export function sliced(word: Word, from: number): Word {
  const { known, downloaded } = word;
  return { text: word.text.slice(from), known, downloaded, guesses: word.guesses?.map((text) => text.slice(from)) };
}

const MAX_EXPANSIONS = 1_000;
const MAX_PATTERN_LENGTH = 1_000;
const WILDCARD = /^(?:\\.|[^\\])*?[*?[]/s;
const BRACES = /^((?:\\.|[^\\])*?)\{((?:\\.|[^\\{}])*,(?:\\.|[^\\{}])*|-?\w+\.\.-?\w+(?:\.\.-?\d+)?)\}(.*)$/s;

/** What the shell would make of braces and wildcards, so that `cat .e*` is judged by the files that it names. */
export function expand(word: Word, cwd: string | undefined): Word[] {
  if (word.pattern === undefined) return [word];
  if (word.pattern.length > MAX_PATTERN_LENGTH) return [{ ...word, known: false }];
  const found: string[] = [];
  const pending = [word.pattern];
  let complete = true;
  for (let steps = 0, next = pending.shift(); next !== undefined; next = pending.shift()) {
    const [, before, choices, after] = BRACES.exec(next) ?? [];
    if (++steps + found.length > MAX_EXPANSIONS) {
      complete = false;
      break;
    }
    if (choices !== undefined) {
      complete &&= choices.includes(",") || !/[a-z]/i.test(choices);
      pending.unshift(...choices.split(choices.includes(",") ? /(?<!\\),/ : "..").map((one) => before + one + after));
    } else if (!WILDCARD.test(next)) found.push(unescaped(next));
    else {
      const matches = cwd === undefined && !next.startsWith("/") ? undefined : glob(next, cwd ?? "/");
      complete &&= matches !== undefined;
      found.push(...(matches?.length ? matches : [unescaped(next)]));
    }
  }
  if (word.known && complete) return found.map(literal);
  return [{ ...word, known: false, guesses: [...(word.guesses ?? []), ...found] }];
}

function glob(pattern: string, cwd: string): string[] | undefined {
  let paths = [""];
  for (const [index, segment] of pattern.split("/").entries()) {
    const prefixes = index === 0 ? paths : paths.map((path) => `${path}/`);
    if (!WILDCARD.test(segment)) {
      paths = prefixes.map((prefix) => prefix + unescaped(segment));
      continue;
    }
    // More stars than this would make the matcher backtrack for minutes.
    if (segment.split("*").length > 6) return undefined;
    const matches = picomatch(segment, { nobrace: true, noextglob: true, nonegate: true, posix: true });
    paths = prefixes.flatMap((prefix) => {
      // Before bash 5.2, `.*` matches `..` as well.
      const names = [
        ...entriesIn(under(cwd, prefix)).map(({ name }) => name),
        ...(/^\\?\.[*?]$/.test(segment) ? [".."] : []),
      ];
      return names.filter((name) => name === ".." || matches(name)).map((name) => prefix + name);
    });
    if (paths.length > MAX_EXPANSIONS) return undefined;
  }
  return paths;
}

export function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

/** What a value stands for, if the line has just made it. */
export function madeBy({ text, known }: Word): Word["made"] {
  if (known) return undefined;
  if (text === "$!") return "process";
  return /^\$\(mktemp( [\w./ =-]+)?\)$/.test(text) ? "temporary" : undefined;
}
