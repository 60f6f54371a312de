import { type ToolContext, topOf } from "@cambium/protocol";
import { parseDocument } from "../files/document.ts";
import { FILE_EDIT, sha256 } from "../files/file-edit.ts";
import { countLines, unifiedDiff } from "../files/line-diff.ts";
import { realPath, shownPath } from "../files/paths.ts";
import { markSeen, standingOf, versionOf } from "../files/seen.ts";
import { presentAt } from "../undo/edited-file.ts";
import { readTimeline, standingEdits } from "../undo/timeline.ts";

/** A longer diff would crowd the hooks' own output out of the result. */
const MOST_DIFF_LINES = 30;
const MOST_DIFF_CHARS = 2500;

/**
 * Call it between a tool's write and the hooks. The function that it returns makes what they did to the file part of
 * that edit, for `/undo` and for the check that the model has seen a file, and says what to tell the model.
 */
export async function watchEdit(path: string, context: ToolContext): Promise<() => Promise<string | undefined>> {
  const file = realPath(path);
  const written = await bytesAt(file);
  const seen = written && (await standingOf(context.session, file, written)) === "current";
  return async () => {
    const now = written && (await bytesAt(file));
    if (!written || !now || now.equals(written)) return undefined;
    await amendEdit(context, file, written, now);
    if (seen) await markSeen(context, file, versionOf(file, now));
    const name = shownPath(realPath(context.cwd), file);
    const diff = context.files.canRead(file) ? shortDiff(name, written, now) : undefined;
    return diff ? `The hooks changed ${name}:\n${diff}` : `The hooks changed ${name}. Read it before you quote it.`;
  };
}

async function bytesAt(file: string): Promise<Buffer | undefined> {
  const present = await presentAt(file).catch(() => undefined);
  return present?.kind === "file" ? present.bytes : undefined;
}

/** Puts an edit that ends in the hooks' bytes in the place of the tool's own, so that one `/undo` reverts both. */
async function amendEdit({ session, call }: ToolContext, file: string, written: Buffer, now: Buffer): Promise<void> {
  const top = topOf(session);
  const edit = standingEdits(await readTimeline(top)).findLast(({ data }) => data.path === file);
  if (edit?.data.call !== call || edit.data.after !== sha256(written)) return;
  await top.append([
    { type: "fact", kind: "file_undo", data: { undone: [edit.id], redone: [] } },
    { type: "fact", kind: FILE_EDIT, data: { ...edit.data, after: sha256(now) } },
  ]);
}

function shortDiff(name: string, written: Buffer, now: Buffer): string | undefined {
  const [from, to] = [parseDocument(written)?.text, parseDocument(now)?.text];
  if (from === undefined || to === undefined) return undefined;
  const diff = unifiedDiff(name, from, to);
  const hunks = diff.slice(diff.indexOf("\n@@") + 1).trimEnd();
  return hunks.length <= MOST_DIFF_CHARS && countLines(hunks) <= MOST_DIFF_LINES ? hunks : undefined;
}
