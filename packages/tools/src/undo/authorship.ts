import type { CommandContext } from "@cambium/protocol";
import { realPath } from "../files/paths.ts";
import { onlyOursChanged } from "./plan.ts";
import type { Recorder } from "./recorder.ts";
import { pathIn } from "./store/layout.ts";
import { holds } from "./store/objects.ts";
import { factsOf, type Recorded, type Timeline } from "./timeline.ts";

/**
 * Who changed a file after an edit: only Cambium's own commands, or someone else too. It is `unsaved` when no snapshot
 * holds the file as it is now, so that overwriting it could not be taken back.
 */
export type Authorship = "ours" | "theirs" | "unsaved";

export async function authorshipSince(
  edit: Recorded<"file_edit">,
  timeline: Timeline,
  context: CommandContext,
  recorder: Recorder,
): Promise<Authorship> {
  if (!recorder.enabled) return "unsaved";
  try {
    const now = await recorder.look(context);
    const path = pathIn(now.store, edit.data.path);
    if (!path || !(await holds(now.store, now.snapshot, path))) return "unsaved";
    const project = realPath(context.cwd);
    const marks = factsOf(timeline, "snapshot").filter(({ data }) => data.project === project);
    const opening = marks.findLastIndex(({ cursor }) => cursor < edit.cursor);
    if (marks[opening]?.data.edge !== "before") return "theirs";
    return (await onlyOursChanged(now, marks.slice(opening), path)) ? "ours" : "theirs";
  } catch {
    context.signal.throwIfAborted();
    return "unsaved";
  }
}
