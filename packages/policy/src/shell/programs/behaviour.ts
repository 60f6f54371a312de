import type { Flag } from "../../part.ts";
import type { Places } from "../../places.ts";
import type { Stdin } from "../analysis.ts";
import type { Use } from "../touches.ts";
import { literal, sliced, type Word } from "../word.ts";

export interface Invocation {
  /** Without its directory. */
  name: string;
  args: readonly Word[];
  cwd: string | undefined;
  stdin: Stdin;
  places: Places;
}

/** A command that another one starts. */
export interface Inner {
  words: readonly Word[];
  assignments?: readonly Word[];
  directory?: Word | undefined;
}

/** What a program would do with its arguments. Whatever is left out is assumed to be the worse case. */
export interface Behaviour {
  readOnly?: boolean;
  uses?: Use[];
  flags?: Flag[];
  runs?: Inner[];
  /** Shell source that it runs. */
  script?: string;
  /** It does nothing of its own, so only what it runs is judged. */
  transparent?: boolean;
  /** What it runs is judged as part of it, since it chooses where that program comes from. */
  absorbs?: boolean;
  /** A `cd` in what it runs moves the calling shell. */
  sameShell?: boolean;
  movesTo?: Word;
  downloads?: boolean;
  /** It takes a program from its input, so its words do not say what it does. */
  readsCode?: boolean;
  /** Its arguments without the options that come before a subcommand. */
  essence?: readonly Word[];
}

export type Program = (invocation: Invocation) => Behaviour;

export const HERE: Word = literal(".");
export const UNKNOWN: Word = { text: "$…", known: false };

export function using(how: Use["how"], words: readonly Word[], more: Partial<Use> = {}): Use[] {
  return words.map((word) => ({ word, how, ...more }));
}

/** Any argument of an unknown program may be a path, as may the value in `--file=x` or `@x`. */
export function mentioned(args: readonly Word[]): Use[] {
  const paths = args.flatMap((word) => {
    const [prefix] = /^(-*[\w.-]+=@?|@|file:\/\/)/.exec(word.text) ?? [];
    if (prefix) return [sliced(word, prefix.length)];
    return word.text.startsWith("-") ? [] : [word];
  });
  return using("name", paths);
}

export function each(names: string, program: Program): [string, Program][] {
  return names.split(" ").map((name) => [name, program]);
}
