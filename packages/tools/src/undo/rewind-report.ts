import { relative } from "node:path";
import { counted, type Files, type JsonObject, oneLine, typedAt } from "@cambium/protocol";
import type { Plan } from "./plan.ts";
import type { FileOutlook } from "./rewind-files.ts";
import { type GitPath, toText } from "./store/git.ts";
import { onDisk } from "./store/layout.ts";
import { type Difference, patch } from "./store/objects.ts";

const MOST_LISTED = 30;
const MOST_NAMED = 5;
const MOST_IN_DATA = 1000;
const LONGEST_DIFF = 100_000;
const NO_FAILURES: ReadonlyMap<GitPath, string> = new Map();

/** The first words of a message, fit for one line of a list. */
export function excerpt(text: string): string {
  return oneLine(text.replace(/\p{Cc}/gu, " "), 60) || "(no text)";
}

export function nameOf({ now: { store } }: Plan, path: GitPath): string {
  const name = relative(store.project, onDisk(store, path).toString());
  return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}

function actionOf({ from, to }: Difference): string {
  if (to.kind === "absent") return "delete";
  if (from.kind === "absent") return "restore";
  return to.kind === "file" && from.kind === "file" && from.blob === to.blob ? "chmod" : "revert";
}

function actions(plan: Plan, failures: ReadonlyMap<GitPath, string>): { action: string; path: string }[] {
  return [...plan.changes]
    .filter(([path]) => !failures.has(path))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, change]) => ({ action: actionOf(change), path: nameOf(plan, path) }));
}

export function changeLines(plan: Plan, failures = NO_FAILURES): string[] {
  const lines = actions(plan, failures).map(({ action, path }) => `  ${action.padEnd(7)}  ${path}`);
  return lines.length > MOST_LISTED
    ? [...lines.slice(0, MOST_LISTED), `  and ${lines.length - MOST_LISTED} more`]
    : lines;
}

export function someOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).join(", ") + more;
}

/** All that a rewind of the files leaves as it is. */
export function caveats({ plan, gaps, beyond }: FileOutlook, door: string): string[] {
  const named = (paths: readonly GitPath[] = []): string => someOf(plan ? paths.map((path) => nameOf(plan, path)) : []);
  const large = plan?.now.snapshot.skipped ?? [];
  const lines = [
    plan?.kept.length && `Kept whole, because you changed them after the agent did: ${named(plan.kept)}.`,
    plan?.theirs.length && `Kept, because only you changed them: ${named(plan.theirs)}.`,
    plan?.uncovered.length &&
      `Left alone, because no snapshot holds them as they were or are (ignored, too large or moved in): ${named(plan.uncovered)}.`,
    large.length && `${counted(large.length, "file")} too large or unreadable to cover: ${named(large)}.`,
    plan?.interrupted && "Cambium stopped during a turn, so changes made after that count as that turn's.",
    plan?.partial && "This directory is too large to snapshot whole: only tracked and touched files are covered.",
    gaps && "A turn since then has no snapshot, so its changes stay.",
    "Ignored files, files outside the project and git's own history are not covered.",
    beyond.length && `So these keep their edits, which ${typedAt(door, "/undo")} can revert: ${someOf(beyond)}.`,
  ];
  return lines.filter((line) => typeof line === "string");
}

export function fileData(plan: Plan | undefined, failures = NO_FAILURES): JsonObject {
  const names = (paths: Iterable<GitPath> = []): string[] =>
    plan ? [...paths].slice(0, MOST_IN_DATA).map((path) => nameOf(plan, path)) : [];
  return {
    changes: plan ? actions(plan, failures).slice(0, MOST_IN_DATA) : [],
    kept: names(plan && [...plan.kept, ...plan.theirs]),
    uncovered: names(plan?.uncovered),
    failed: names(failures.keys()),
  };
}

/** The diff of the first files that the reader may see. */
export async function previewDiff({ now: { store, snapshot }, sources }: Plan, files: Files): Promise<string> {
  let diff = "";
  let room = MOST_LISTED;
  for (const [source, paths] of sources) {
    const visible = paths.values().filter((path) => files.canRead(`${store.workTree}/${toText(path)}`));
    const shown = visible.take(room).toArray();
    room -= shown.length;
    if (shown.length > 0) diff += await patch(store, [snapshot, source], shown, LONGEST_DIFF - diff.length);
  }
  return diff;
}
