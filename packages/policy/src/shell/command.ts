import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Part } from "../part.ts";
import { realPath, under } from "../paths.ts";
import { escapeWildcards } from "../rules.ts";
import {
  type Analysis,
  type Cwds,
  isHarmlessVariable,
  type Outcome,
  type Stdin,
  Unreadable,
  union,
  unmoved,
} from "./analysis.ts";
import type { Behaviour, Inner } from "./programs/behaviour.ts";
import { flagsOf } from "./programs/flagged.ts";
import { behaviourOf } from "./programs/index.ts";
import { touchesOf } from "./touches.ts";
import { expand, literal, type Word } from "./word.ts";

export interface SimpleCommand {
  words: readonly Word[];
  /** `NAME=value` words that come before it. */
  assignments: readonly Word[];
  stdin: Stdin;
  /** The commands that it was unwrapped from, such as `timeout 5 …`. */
  wrappers?: readonly string[];
}

const MAX_WRAPPERS = 16;
const MAX_PARTS = 1_000;
const MAX_DEPTH = 40;

/** Elsewhere, a file called `ls` can be anything. */
const SYSTEM_PROGRAM = /^((\/usr)?\/bin\/)?[^/]+$/;

/** Keywords arrive here only when the grammar has misread the line. */
const KEYWORD = /^([{}!]|\[\[|if|then|else|elif|fi|for|while|until|do|done|case|esac|select|function|coproc)$/;

export function addCommand(command: SimpleCommand, analysis: Analysis, cwds: Cwds): Outcome {
  const outcomes = cwds.map((cwd) => addFrom(cwd, command, analysis));
  return { ok: union(...outcomes.map(({ ok }) => ok)), failed: union(...outcomes.map(({ failed }) => failed)) };
}

function addFrom(cwd: string | undefined, command: SimpleCommand, analysis: Analysis): Outcome {
  const { words, stdin, wrappers = [] } = command;
  const [program = literal(""), ...args] = words.flatMap((word) => expand(word, cwd));
  if (KEYWORD.test(program.text) || wrappers.length > MAX_WRAPPERS || analysis.parts.length > MAX_PARTS)
    throw new Unreadable();
  const name = basename(program.text);
  const behaviour: Behaviour = program.known
    ? behaviourOf({ name, args, cwd, stdin, places: analysis.places })
    : { ...behaviourOf({ name: "", args, cwd, stdin, places: analysis.places }), flags: [RUN_TIME_PROGRAM] };
  if (behaviour.downloads) analysis.downloads++;

  const genuine = SYSTEM_PROGRAM.test(program.text);
  const steering = command.assignments.filter(({ text }) => !isHarmlessVariable(text.split("=")[0] ?? ""));
  const part = partOf({ ...command, assignments: steering }, { program, args, cwd, genuine }, behaviour);
  const transparent = behaviour.transparent && genuine && part.flags.length === 0;
  if (!transparent || (behaviour.script && steering.length > 0)) analysis.parts.push(part);

  let outcome = unmoved([cwd]);
  for (const inner of behaviour.runs ?? []) {
    const before = analysis.parts.length;
    const assignments = [...(transparent ? steering : []), ...(inner.assignments ?? [])];
    const nested = { words: inner.words, assignments, stdin, wrappers: [...wrappers, part.text] };
    const moved = addCommand(nested, analysis, [directoryOf(inner, cwd)]);
    if (behaviour.sameShell) outcome = moved;
    if (behaviour.absorbs) absorb(part, analysis.parts.splice(before));
  }
  if (behaviour.script) {
    const before = analysis.parts.length;
    const moved = analysis.script(behaviour.script, [cwd]);
    for (const inner of analysis.parts.slice(before)) inner.aliases = [...(inner.aliases ?? []), part.text];
    if (behaviour.sameShell) outcome = moved;
  }
  return behaviour.movesTo && genuine ? moved(behaviour.movesTo, cwd) : outcome;
}

const RUN_TIME_PROGRAM = { kind: "unreadable", does: "runs a program that is known only at run time" } as const;

interface Resolved {
  program: Word;
  args: readonly Word[];
  cwd: string | undefined;
  genuine: boolean;
}

function partOf(command: SimpleCommand, { program, args, cwd, genuine }: Resolved, behaviour: Behaviour): Part {
  const { words, assignments, wrappers = [] } = command;
  const name = basename(program.text);
  const textOf = (some: readonly Word[]): string => some.map(({ text }) => text).join(" ");
  const text = textOf([...assignments, ...words]);
  const plain = textOf([literal(name), ...(behaviour.essence ?? args)]);
  const values = assignments.map(({ text, known }) => ({ text: text.slice(text.indexOf("=") + 1), known }));
  const { touches, certain } = touchesOf(
    [
      ...(behaviour.uses ?? []),
      ...(genuine ? [] : [{ word: program, how: "program" as const }]),
      ...values.map((word) => ({ word, how: "name" as const })),
    ],
    cwd,
  );
  const readOnly = behaviour.readOnly === true && genuine && certain && assignments.length === 0;
  // A program that is not known to leave its directory alone works on it.
  if (!readOnly && !behaviour.movesTo) touches.push(...touchesOf([{ word: literal("."), how: "name" }], cwd).touches);

  const all = [program, ...(behaviour.essence ?? args)];
  const unknown = all.findIndex(({ known }) => !known);
  const [knownStart] = all[unknown]?.text.split(/[$`{*?[~%]/) ?? [];
  const start = unknown === 0 ? "" : `${textOf([literal(name), ...all.slice(1, unknown)])} ${knownStart}`;
  const flags = [...(behaviour.flags ?? []), ...flagsOf(textOf([literal(name), ...all.slice(1).map(asOwnJob)]))];
  // Whatever a quoted commit message turns out to be, it is no option.
  const isMessage = (at: number): boolean =>
    name === "git" && words[at - 1]?.text === "-m" && words[at]?.quoted === true;
  const fixed =
    words.every(({ known, tree }, at) => (known && !tree) || isMessage(at)) && assignments.every(({ known }) => known);
  return {
    kind: "command",
    text,
    aliases: [textOf(words), plain, ...wrappers],
    ...(unknown >= 0 && { starts: [start] }),
    readOnly: readOnly && flags.length === 0,
    byProgram: true,
    touches,
    flags,
    reusable: fixed && !behaviour.readsCode ? patternFor(text, assignments.length === 0 ? words : []) : undefined,
  };
}

/** After `server & pid=$!`, `kill $pid` is as harmless as `kill $!`. */
function asOwnJob(word: Word): Word {
  return word.made === "process" ? literal("$!") : word;
}

const HAS_SUBCOMMANDS =
  /^(git|npm|pnpm|yarn|bun|deno|cargo|go|make|just|gradle|mvn|dotnet|uv|poetry|pip3?|gh|npx|bundle)$/;
const NAMES_WHAT_RUNS = /^(run|run-script|exec|x|dlx|task|tool|pr|issue|repo)$/;
const CHECKER = /^(pytest|tox|jest|vitest|mocha|tsc|eslint|biome|prettier|ruff|black|mypy|rspec|phpunit|mkdir|touch)$/;

/** `npm test -- a` stands for `npm test *`. Where the arguments decide what runs, only the same words do. */
function patternFor(text: string, words: readonly Word[]): string | undefined {
  const [name = "", ...args] = words.map((word) => word.text);
  let length = CHECKER.test(name) ? 0 : undefined;
  if (HAS_SUBCOMMANDS.test(name)) length = NAMES_WHAT_RUNS.test(args[0] ?? "") ? 2 : 1;
  if (/^python[\d.]*$/.test(name) && args[0] === "-m") length = 2;
  const stem = args.slice(0, length);
  if (stem.length === length && stem.every((word) => /^(-m|\w[\w:.@/-]*)$/.test(word)))
    return [name, ...stem, "*"].join(" ");
  return text.includes("\n") || text.length > 300 ? undefined : escapeWildcards(text);
}

/** `npx vercel deploy` is judged as itself, but with all that `vercel deploy` would be judged by. */
function absorb(part: Part, inner: readonly Part[]): void {
  part.aliases = [...(part.aliases ?? []), ...inner.flatMap(({ text, aliases = [] }) => [text, ...aliases])];
  part.touches.push(...inner.flatMap(({ touches }) => touches));
  part.flags.push(...inner.flatMap(({ flags }) => flags));
  if (inner.some(({ reusable }) => reusable === undefined)) part.reusable = undefined;
}

function directoryOf({ directory }: Inner, cwd: string | undefined): string | undefined {
  if (!directory) return cwd;
  return directory.known && cwd !== undefined ? realPath(under(cwd, directory.text)) : undefined;
}

function moved(target: Word, cwd: string | undefined): Outcome {
  if (!target.known || (cwd === undefined && !target.text.startsWith("/"))) return { ok: [undefined], failed: [cwd] };
  // `cd` takes `..` off the path as written, and follows the links instead when that fails or with -P.
  const tidied = resolve(cwd ?? "/", target.text);
  if (tidied.split("/").length > MAX_DEPTH) throw new Unreadable();
  const followed = realPath(under(cwd ?? "/", target.text));
  const ok = realPath(tidied) === followed ? [tidied] : [tidied, followed];
  return { ok, failed: existsSync(`${tidied}/.`) ? [] : [cwd] };
}
