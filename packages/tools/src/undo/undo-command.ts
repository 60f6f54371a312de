import { rmdir, unlink } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { CambiumError, type CommandContext, type CommandResult, counted, typedAt } from "@cambium/protocol";
import { writeBytes } from "../files/atomic-write.ts";
import { parseDocument } from "../files/document.ts";
import { explained } from "../files/failure.ts";
import type { FileEdit } from "../files/file-edit.ts";
import { unifiedDiff } from "../files/line-diff.ts";
import { realPath, shownPath } from "../files/paths.ts";
import { readArguments } from "./arguments.ts";
import { authorshipSince } from "./authorship.ts";
import { isAs, type Present, presentAt } from "./edited-file.ts";
import type { Recorder } from "./recorder.ts";
import { type Recorded, readTimeline, record, standingEdits } from "./timeline.ts";
import { beforeCommand } from "./turns.ts";

const USAGE = "/undo [--force | --skip]";
const SKIP = { label: "Keep the file and skip this edit", line: "/undo --skip" };
const FORCE = { label: "Revert it anyway, losing the later changes", line: "/undo --force" };
const LONGEST_DIFF = 100_000;

export async function undo(args: string, context: CommandContext, recorder: Recorder): Promise<CommandResult> {
  const options = { force: { type: "boolean" }, skip: { type: "boolean" } } as const;
  const { force, skip } = readArguments(args, { options, most: 0, usage: USAGE }).values;
  if (force && skip) throw new CambiumError("config", `Choose one of --force and --skip. Usage: ${USAGE}`);
  const { session, cwd, origin } = context;
  const typed = (words: string): string => typedAt(origin.door, words);
  const timeline = await readTimeline(session);
  const edits = standingEdits(timeline);
  const found = await lastEffective(edits);
  if (!found) return { text: typed("There is no file edit to undo. /rewind also reverts what commands changed.") };

  const { entry, present, position } = found;
  const edit = entry.data;
  const name = shownPath(realPath(cwd), edit.path);
  // The gate has judged a write to the project, and no more.
  if (isAbsolute(name) && origin.role !== "admin") {
    return { ok: false, text: "The last edit was outside the project, so only an operator can undo it." };
  }
  const settle = (): Promise<void> =>
    record(session, "file_undo", { undone: edits.slice(position).map(({ id }) => id), redone: [] });
  const left = position === 0 ? "No edits are left to undo." : `${counted(position, "more edit")} can be undone.`;
  if (skip) {
    await settle();
    return { text: `Left ${name} as it is. ${left}`, data: { path: edit.path, remaining: position } };
  }
  if (present.kind === "other") {
    const text = `${name} is no longer the file that was edited, so it was left alone. ${typed("/undo --skip")} passes over it.`;
    return { ok: false, text, choices: [SKIP] };
  }

  const before = edit.before === null ? undefined : await session.journal.getBlob(edit.before);
  const display = context.files.canRead(edit.path) ? diffOf(name, present, before) : {};
  const later = isAs(present, edit.after) ? undefined : await authorshipSince(entry, timeline, context, recorder);
  if (later && later !== "ours" && !force) {
    const text =
      `${name} has been ${present.kind === "missing" ? "deleted" : "changed"} since the edit, so it was left alone. ` +
      typed("/undo --force reverts it anyway, and /undo --skip passes over this edit.");
    return { ok: false, text, display, choices: [SKIP, FORCE] };
  }
  const recoverable = later === "ours" || later === "theirs";
  if (recoverable) {
    await record(session, "rewound", { left: await beforeCommand(session, "the moment before /undo"), scope: "files" });
  }
  await recorder.during(context, { files: [edit.path] }, () =>
    explained("restore", name, () => revert(edit, present, before)),
  );
  await settle();
  const outcome = before ? "it is as it was before that edit" : "it no longer exists";
  await session.note(`The user undid the edit of ${name}: ${outcome}.`);
  const done = before ? `Reverted the last edit of ${name}` : `Removed ${name}, which the edit created`;
  const changes = later === "ours" ? "What the agent's commands later did to it" : "What was changed in it since";
  return {
    text: `${done}. ${recoverable ? `${changes} went too; ${typed("/rewind undo")} takes this back. ` : ""}${left}`,
    display,
    data: { path: edit.path, remaining: position },
  };
}

/** Passes over edits that left no trace: the write failed, or the file has been put back some other way. */
async function lastEffective(
  edits: readonly Recorded<"file_edit">[],
): Promise<{ entry: Recorded<"file_edit">; present: Present; position: number } | undefined> {
  for (const [position, entry] of [...edits.entries()].reverse()) {
    const edit = entry.data;
    const present = await explained("read", edit.path, () => presentAt(edit.path));
    if (!isAs(present, edit.before)) return { entry, present, position };
  }
  return undefined;
}

async function revert({ path, mode, createdDirs }: FileEdit, present: Present, before?: Uint8Array): Promise<void> {
  // An edit never changes permissions, so any change to them since is someone else's and stays.
  if (before) return writeBytes(path, before, present.kind === "missing" ? mode : undefined);
  await unlink(path);
  // A folder that has gained other files stays.
  for (const folder of createdDirs.toReversed()) await rmdir(folder).catch(() => {});
}

function diffOf(name: string, present: Present, before: Uint8Array | undefined): { diff?: string } {
  const from = present.kind === "file" ? parseDocument(present.bytes)?.text : "";
  const to = before ? parseDocument(before)?.text : "";
  const diff = from === undefined || to === undefined ? "" : unifiedDiff(name, from, to);
  return diff === "" || diff.length > LONGEST_DIFF ? {} : { diff };
}
