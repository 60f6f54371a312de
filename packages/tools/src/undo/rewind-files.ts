import { type CommandContext, messageOf } from "@cambium/protocol";
import type { FileEdit } from "../files/file-edit.ts";
import { realPath, shownPath } from "../files/paths.ts";
import { isAs, presentAt } from "./edited-file.ts";
import { type Plan, planRewind } from "./plan.ts";
import type { Recorder } from "./recorder.ts";
import type { GitPath } from "./store/git.ts";
import { pathIn } from "./store/layout.ts";
import { restore } from "./store/restore.ts";
import { factsOf, type Moment, record, standingEdits, type Timeline } from "./timeline.ts";

/** What can be done for the files. Without a plan or a problem, Cambium has changed none since. */
export interface FileOutlook {
  plan?: Plan;
  /** Why they cannot be restored. */
  problem?: string;
  /** Some turn since then has no snapshot. */
  gaps: boolean;
  /** Other directories that were worked in since. */
  elsewhere: string[];
  /** What the file tools edited beyond the snapshots' reach: ignored files, and those outside the project. */
  beyond: string[];
}

export interface Journey {
  context: CommandContext;
  recorder: Recorder;
  timeline: Timeline;
  moment: Moment;
}

export async function fileOutlook(
  { context, recorder, timeline, moment }: Journey,
  force: boolean,
): Promise<FileOutlook> {
  const project = realPath(context.cwd);
  const since = factsOf(timeline, "snapshot").filter(({ cursor }) => cursor > moment.cursor);
  const marks = since.filter(({ data }) => data.project === project);
  const outlook = {
    gaps: marks.some(({ data }) => data.id === null),
    elsewhere: [...new Set(since.map(({ data }) => data.project))].filter((each) => each !== project),
    beyond: [],
  };
  if (!recorder.enabled) return { ...outlook, problem: "undo.snapshots is off" };
  if (marks.length === 0) return outlook;
  try {
    const now = await recorder.look(context);
    if (marks.every(({ data }) => data.id === null))
      return { ...outlook, problem: "no snapshot was taken at that time" };
    const plan = await planRewind(now, marks, force);
    return { ...outlook, plan, beyond: await editedBeyond(plan, timeline, moment) };
  } catch (error) {
    context.signal.throwIfAborted();
    return { ...outlook, problem: messageOf(error) };
  }
}

async function editedBeyond(plan: Plan, timeline: Timeline, moment: Moment): Promise<string[]> {
  const { store } = plan.now;
  const later = standingEdits(timeline).filter(({ cursor }) => cursor > moment.cursor);
  const beyond: string[] = [];
  for (const [file, [first]] of Map.groupBy(later, ({ data }) => data.path)) {
    const path = pathIn(store, file);
    if (!first || (path !== undefined && plan.reached.has(path))) continue;
    if (!(await isAsBefore(first.data))) beyond.push(shownPath(store.project, file));
  }
  return beyond;
}

async function isAsBefore({ path, before }: FileEdit): Promise<boolean> {
  return presentAt(path).then(
    (present) => isAs(present, before),
    () => false,
  );
}

/** Carries out a plan, and says which paths failed and why. */
export async function restoreFiles(journey: Journey, plan: Plan): Promise<Map<GitPath, string>> {
  const { now, changes } = plan;
  const paths = [...changes.keys()];
  const created = now.snapshot.partial ? paths.filter((path) => changes.get(path)?.from.kind === "absent") : [];
  const failures = await journey.recorder.during(journey.context, { before: now, paths, created }, () =>
    restore(now.store, changes, journey.moment.at),
  );
  await realignEdits(journey, (file) => {
    const path = pathIn(now.store, file);
    return path !== undefined && changes.has(path) && !failures.has(path);
  });
  return failures;
}

/** For each file that is back as it was, `/undo` must have the edits before it that it had then. */
async function realignEdits(
  { context, timeline, moment }: Journey,
  restored: (file: string) => boolean,
): Promise<void> {
  const now = new Set(standingEdits(timeline));
  const then = new Set(standingEdits(timeline.filter(({ cursor }) => cursor <= moment.cursor)));
  const [undone, redone] = [[...now].filter((edit) => !then.has(edit)), [...then].filter((edit) => !now.has(edit))];
  const back = new Set([...undone, ...redone].map(({ data }) => data.path).filter(restored));
  // Edits that cancelled out within a turn show in no snapshot.
  for (const [path, [first]] of Map.groupBy(undone, ({ data }) => data.path)) {
    if (first && !back.has(path) && (await isAsBefore(first.data))) back.add(path);
  }
  const idsOf = (edits: typeof undone): string[] => edits.filter(({ data }) => back.has(data.path)).map(({ id }) => id);
  if (back.size > 0) await record(context.session, "file_undo", { undone: idsOf(undone), redone: idsOf(redone) });
}
