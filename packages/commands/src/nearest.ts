import { distance } from "fastest-levenshtein";

/** The name that was probably meant: one that the typed text begins, or else one within a slip or two of it. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const completed = typed.length > 1 ? names.find((name) => name.startsWith(typed)) : undefined;
  if (completed) return completed;
  const tolerance = typed.length > 3 ? 2 : 1;
  return names
    .filter((name) => name.length > 1 && Math.abs(name.length - typed.length) <= tolerance)
    .map((name) => ({ name, slips: distance(typed, name) }))
    .filter(({ slips }) => slips <= tolerance)
    .sort((a, b) => a.slips - b.slips)[0]?.name;
}

export function suggestion(typed: string, names: readonly string[]): string | undefined {
  const meant = nearest(typed, names);
  return meant && `Did you mean ${meant}?`;
}
