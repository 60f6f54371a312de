import { hasCode, type RequestMoment } from "@cambium/protocol";
import { commitEdit } from "../commit.ts";
import { type Compacting, planCompaction } from "./compact.ts";

/** Summarises what comes before `cut`. The window still has room, so the turn goes on if that fails. */
export async function shorten({ session, signal }: RequestMoment, job: Omit<Compacting, "signal">): Promise<void> {
  try {
    const edit = await planCompaction(session, { ...job, signal });
    if (edit) await commitEdit(session, edit, "Summarised the earlier conversation");
  } catch (error) {
    if (!hasCode(error, "provider")) throw error;
    session.emit({ type: "notice", level: "warning", text: error.message });
  }
}
