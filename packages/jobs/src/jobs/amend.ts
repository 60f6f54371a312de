import { CambiumError, type EntryBody, type Journal } from "@cambium/protocol";
import type { Job } from "./job.ts";
import { report, requireJob, unlessOwned } from "./ledger.ts";

/** Each try waits a fifth of a second for the lock. */
const TRIES = 50;

const turns = new WeakMap<Journal, Promise<unknown>>();

/**
 * Adds to a job that has no worker, going by the job as it stands under its lock. A finished job takes nothing more.
 * Resolves to the job afterwards, whose conversation has been told if it is finished.
 */
export function amend(journal: Journal, id: string, decide: (job: Job) => EntryBody | undefined): Promise<Job> {
  async function write(): Promise<Job> {
    for (let tries = 0; tries < TRIES; tries++) {
      const job = await unlessOwned(journal, id, async (owner) => {
        const before = await requireJob(journal, id);
        const fact = before.finished ? undefined : decide(before);
        if (!fact) return before;
        await owner.append([fact], { sync: true });
        const after = await requireJob(journal, id);
        return after.finished ? report(journal, id) : after;
      });
      if (job) return job;
    }
    throw new CambiumError("session_busy", `Another program has the session of job ${id} open. Close it there.`);
  }
  const written = (turns.get(journal) ?? Promise.resolve()).then(write, write);
  turns.set(journal, written);
  return written;
}
