import { CambiumError } from "@cambium/protocol";

export interface Grammar {
  switches?: readonly string[];
  valued: readonly string[];
  /** Valued flags that count after the text only if their value is in quotes. */
  quoted?: readonly string[];
  usage: string;
}

interface Parsed {
  flags: Map<string, string>;
  text: string;
}

const MAX_LATE_FLAGS = 20;
const FLAG = /^--([a-z][\w-]*)(?=[\s=]|$)/;
const LATE_FLAG = /\s--([a-z]+)(?:[= ]+("(?:[^"\\]|\\.)*"|'[^']*'|(?!--)\S+))?$/;
const VALUE = /^(?:=|\s+)(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|“([^”]*)”|(?!--)([^\s"'“]\S*))(?=\s|$)/s;

/**
 * Takes the flags off both ends of a command's arguments. The rest is prose and stays as it was typed, so that a flag
 * which it merely mentions grants nothing.
 */
export function parseFlags(args: string, grammar: Grammar): Parsed {
  return parse(args, grammar, MAX_LATE_FLAGS);
}

function parse(args: string, grammar: Grammar, lateFlags: number): Parsed {
  const flags = new Map<string, string>();
  let rest = args.trim();
  for (let match = FLAG.exec(rest); match; match = FLAG.exec(rest)) {
    const [whole, name = ""] = match;
    rest = rest.slice(whole.length);
    if (grammar.valued.includes(name)) {
      const value = VALUE.exec(rest);
      const text = value?.[1]?.replace(/\\(["\\])/g, "$1") ?? value?.[2] ?? value?.[3] ?? value?.[4];
      if (!value || !text?.trim()) throw misuse(`--${name} needs a value, in quotes if it has spaces.`, grammar);
      flags.set(name, text);
      rest = rest.slice(value[0].length);
    } else if (!grammar.switches?.includes(name)) throw misuse(`There is no option --${name}.`, grammar);
    else if (rest.startsWith("=")) throw misuse(`--${name} takes no value.`, grammar);
    else flags.set(name, "");
    rest = rest.trimStart();
  }
  if (/^--\s/.test(rest)) return { flags, text: rest.slice(2).trimStart() };
  const late = LATE_FLAG.exec(rest);
  const [, name = "", value] = late ?? [];
  // The end of a sentence can look like an option, so one that grants something has to be unmistakable.
  if (
    grammar.switches?.includes(name)
      ? value === undefined
      : grammar.quoted?.includes(name) && !/^["']/.test(value ?? "")
  )
    throw misuse(`Put --${name} before the text, or begin with "-- " if it is part of the text.`, grammar);
  if (!late || !grammar.valued.includes(name) || value === undefined) return { flags, text: rest };
  if (lateFlags === 0) throw misuse(`More than ${MAX_LATE_FLAGS} options follow the text.`, grammar);
  const before = parse(rest.slice(0, late.index), grammar, lateFlags - 1);
  return { flags: new Map([...flags, ...before.flags, ...parseFlags(late[0], grammar).flags]), text: before.text };
}

export function misuse(problem: string, { usage }: Pick<Grammar, "usage">): CambiumError {
  return new CambiumError("failed", `${problem} Usage: ${usage}`);
}
