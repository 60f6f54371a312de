import type { Command } from "@cambium/protocol";
import type { Draft } from "./draft.ts";

export interface Suggestion {
  label: string;
  detail?: string;
  /** Replaces the draft from `start` to the cursor. */
  text: string;
  start: number;
  /** Enter sends it as it is: a command that needs no argument. */
  whole?: boolean;
}

export type CommandHelp = Pick<Command, "name" | "aliases" | "usage" | "description">;

const MOST_FILES = 50;
const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|([^\s"]+))/g;

/** The paths that a message names with `@`. */
export function mentionsIn(text: string): string[] {
  return [...new Set(Array.from(text.matchAll(MENTION), ([, quoted, bare]) => quoted ?? bare ?? ""))];
}

/** The part of a path after an `@`, when the cursor is at its end. */
export function mentionAt({ text, at }: Draft): { query: string; start: number } | undefined {
  const match = /(?<=^|\s)@(?:"([^"\n]*)|([^\s"]*))$/.exec(text.slice(0, at));
  return match ? { query: match[1] ?? match[2] ?? "", start: match.index } : undefined;
}

export function commandSuggestions({ text, at }: Draft, commands: readonly CommandHelp[]): Suggestion[] {
  if (at !== text.length || !/^\/[^\s/]*$/.test(text)) return [];
  const typed = text.slice(1).toLowerCase();
  const rank = ({ name, aliases = [] }: CommandHelp): number =>
    [
      name === (typed || "help") || aliases.includes(typed),
      name.startsWith(typed),
      aliases.some((alias) => alias.startsWith(typed)),
    ].indexOf(true);
  return best(commands, rank).map(({ name, usage, description }) => ({
    label: `/${name}${usage ? ` ${usage}` : ""}`,
    detail: description.split("\n")[0],
    text: `/${name} `,
    start: 0,
    whole: !usage || usage.startsWith("["),
  }));
}

export function fileSuggestions(draft: Draft, files: readonly string[]): Suggestion[] {
  const mention = mentionAt(draft);
  if (!mention) return [];
  const query = mention.query.toLowerCase().replace(/^\.\//, "");
  const rank = (file: string): number => {
    const path = file.toLowerCase();
    const name = path.lastIndexOf("/", path.length - 2) + 1;
    const tier = path === query ? 0 : path.startsWith(query, name) ? 1 : path.includes(query) ? 2 : 3;
    return tier === 3 && !holdsInOrder(path, query) ? -1 : tier * 10_000 + path.length;
  };
  return best(files, rank)
    .slice(0, MOST_FILES)
    .map((file) => ({ label: file, text: mentionOf(file), start: mention.start }));
}

function mentionOf(path: string): string {
  if (/\s/.test(path)) return `@"${path}" `;
  return path.endsWith("/") ? `@${path}` : `@${path} `;
}

function holdsInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) {
    at = text.indexOf(letter, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** Lowest rank first, without those whose rank is negative. */
function best<Item>(items: readonly Item[], rank: (item: Item) => number): Item[] {
  return items
    .map((item) => ({ item, rank: rank(item) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
