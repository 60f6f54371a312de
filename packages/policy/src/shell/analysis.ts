import type { Part } from "../part.ts";
import type { Places } from "../places.ts";
import type { Word } from "./word.ts";

/** The directories that the shell may be in. `undefined` is one that is known only at run time. */
export type Cwds = readonly (string | undefined)[];

/** Where the shell may be after a statement, by whether it succeeded. */
export interface Outcome {
  ok: Cwds;
  failed: Cwds;
}

/** What a command reads on its standard input. */
export type Stdin = { kind: "text"; word: Word } | { kind: "stream"; downloaded?: boolean } | undefined;

/** One command line while it is being read. */
export interface Analysis {
  places: Places;
  parts: Part[];
  /** Every value that the line gives to each variable, on any branch. */
  variables: Map<string, string[]>;
  /** What a variable holds, if all its values so far were made by the line itself. */
  made: Map<string, Word["made"]>;
  /** How many downloads have been seen, so that a caller can tell whether a statement made one. */
  downloads: number;
  /** Reads shell source: the line itself, or what it hands to `sh -c` or `eval`. */
  script(source: string, cwds: Cwds): Outcome;
}

/** Thrown where the grammar and bash would disagree, so that the line is treated as not understood. */
export class Unreadable extends Error {}

const MAX_CWDS = 6;

export function union(...sets: Cwds[]): Cwds {
  const all = [...new Set(sets.flat())];
  return all.length > MAX_CWDS ? [...all.slice(0, MAX_CWDS - 1), undefined] : all;
}

export function unmoved(cwds: Cwds): Outcome {
  return { ok: cwds, failed: cwds };
}

export function either({ ok, failed }: Outcome): Cwds {
  return union(ok, failed);
}

/** Something in the line that is no program, but can still run one or change what later ones do. */
export function addOpaque({ parts }: Analysis, text: string): void {
  parts.push({ kind: "command", text, readOnly: false, byProgram: true, touches: [], flags: [] });
}

/** Setting these changes how a program reports, never what it runs. */
export function isHarmlessVariable(name: string): boolean {
  return /^(CI|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|LINES|LANG|LC_[A-Z]+|TZ|NODE_ENV|DEBUG|RUST_(LOG|BACKTRACE)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE))$/.test(
    name,
  );
}
