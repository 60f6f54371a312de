import { constants, existsSync, type Stats } from "node:fs";
import { access } from "node:fs/promises";
import { dirname } from "node:path";
import type { ByteChange, CallScope, FileChange, UpdateOptions } from "@cambium/protocol";
import { bounded, readWhole } from "./access.ts";
import { writeBytes } from "./atomic-write.ts";
import { parseDocument, withContent } from "./document.ts";
import { explained, failure } from "./failure.ts";
import { FILE_EDIT, type FileEdit, sha256 } from "./file-edit.ts";
import { countLines, unifiedDiff } from "./line-diff.ts";
import { realPath, shownPath, statIfPresent } from "./paths.ts";

/** One session's writes come in order, but several sessions in a process can reach for the same file. */
const queues = new Map<string, Promise<unknown>>();

export function writeText(scope: CallScope, path: string, content: string): Promise<FileChange> {
  return update(scope, path, (before) => withContent(before, content));
}

export function update(
  scope: CallScope,
  path: string,
  change: ByteChange,
  { dryRun = false, store = writeBytes }: UpdateOptions = {},
): Promise<FileChange> {
  const { bounds, cwd } = scope;
  return explained("write", path, async () => {
    if (/[/\\]$/.test(path)) throw failure(`${path} names a directory. Give the path of a file.`);
    const file = bounded(scope, path, "write", (real) => bounds.canWrite(real) || (dryRun && bounds.canRead(real)));
    return inTurn(file, async () => {
      const stats = await statIfPresent(file);
      const before = stats && (await readWhole(file, stats, path));
      if (stats) await requireWritable(file, stats, path);
      const after = await change(before, file);
      if (!dryRun && !(before && Buffer.compare(before, after) === 0)) {
        scope.signal.throwIfAborted();
        await saveForUndo(scope, file, stats, before, after);
        if (!sameVersion(stats, await statIfPresent(file))) {
          throw failure(`Another program changed ${path} during the edit, so it was not written. Read it again.`);
        }
        await store(file, after);
      }
      return describe(shownPath(realPath(cwd), file, scope.view), before, after);
    });
  });
}

async function inTurn<T>(file: string, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(file) ?? Promise.resolve()).then(work, work);
  queues.set(file, turn);
  try {
    return await turn;
  } finally {
    if (queues.get(file) === turn) queues.delete(file);
  }
}

// A rename would replace a read-only file without complaint, and root may write to anything.
async function requireWritable(file: string, { mode }: Stats, path: string): Promise<void> {
  if ((mode & 0o222) !== 0) return access(file, constants.W_OK);
  throw failure(`${path} is read-only (mode ${(mode & 0o777).toString(8)}). If it is meant to change, chmod it first.`);
}

async function saveForUndo(
  { session, call }: CallScope,
  file: string,
  stats: Stats | undefined,
  before: Uint8Array | undefined,
  after: Uint8Array,
): Promise<void> {
  const createdDirs: string[] = [];
  for (let parent = dirname(file); parent !== dirname(parent) && !existsSync(parent); parent = dirname(parent)) {
    createdDirs.unshift(parent);
  }
  const data: FileEdit = {
    path: file,
    call: call ?? null,
    before: before ? await session.journal.putBlob(before) : null,
    after: sha256(after),
    mode: stats ? stats.mode & 0o7777 : null,
    createdDirs,
  };
  // A subagent's edits belong in the order in which the person undoes them.
  let top = session;
  while (top.parent) top = top.parent;
  await top.append([{ type: "fact", kind: FILE_EDIT, data }], { sync: true });
}

function sameVersion(a: Stats | undefined, b: Stats | undefined): boolean {
  return a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs;
}

function describe(path: string, before: Uint8Array | undefined, after: Uint8Array): FileChange {
  const text = parseDocument(after)?.text;
  if (text === undefined) return { lines: 0, diff: `Binary file ${path} differs\n` };
  const old = before && (parseDocument(before)?.text ?? "(binary content)\n");
  return { lines: countLines(text), diff: unifiedDiff(path, old, text) };
}
