import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { CambiumError, type EntryId, type Journal, messageOf, replay } from "@cambium/protocol";
import type { Job, ResumePoint } from "./job.ts";

/** The variables of a `run_js` workspace, as they travel from one process to the next. */
export interface Variables {
  bytes: Uint8Array;
  kept: string[];
  omitted: string[];
}

export async function saveResumePoint(journal: Journal, entry: EntryId, saved?: Variables): Promise<ResumePoint> {
  if (!saved) return { entry };
  return { entry, variables: { blob: await journal.putBlob(saved.bytes), kept: saved.kept, omitted: saved.omitted } };
}

/** Rejects unless all of it is there and sound, so that no request is paid for on a broken one. */
export async function readResumePoint(
  journal: Journal,
  { id, outcome, spec }: Job,
): Promise<{ entry: EntryId; variables?: Variables }> {
  try {
    if (!outcome?.resume) throw new Error("none was saved");
    const { entry, variables } = outcome.resume;
    if (!existsSync(spec.cwd)) throw new Error(`its directory ${spec.cwd} is gone`);
    const state = await replay(journal.branch(entry));
    if (state.head !== entry || state.messages.length === 0) throw new Error("its history is missing");
    if (!variables) return { entry };
    const bytes = await journal.getBlob(variables.blob);
    if (hash("sha256", bytes) !== variables.blob) throw new Error("its saved variables are damaged");
    return { entry, variables: { ...variables, bytes } };
  } catch (error) {
    const cause = messageOf(error).replace(/\.$/, "");
    throw new CambiumError("failed", `The snapshot of job ${id} is unusable (${cause}). Delegate the task anew.`);
  }
}
