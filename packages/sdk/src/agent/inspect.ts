import { existsSync } from "node:fs";
import { namesIn, readLineage, requireAgent, sessionDir } from "@cambium/agentfs";
import type { Frame } from "@cambium/agentfs/client";
import { framesOf, historyOf, jobsDir, readPlacement } from "@cambium/agentfs/runtime";
import { type Mask, maskItem } from "@cambium/policy/masking";
import { CambiumError, type Entry, type Journal, type SessionInfo } from "@cambium/protocol";
import { exportSession } from "../export.ts";
import { loadMask } from "../masking.ts";
import { journalOf } from "../services.ts";
import { readSurroundings, type Surroundings } from "../surroundings.ts";
import { promptFor } from "../wiring/instructions.ts";
import { frameOf, treeOf, viewOf } from "./host.ts";
import { sessionKey } from "./sessions.ts";

/** What a session's history files hold, with those of the plans' jobs that ran in it, read from the journal. */
export function agentHistory(
  surroundings: Surroundings,
  agent: string,
  session: string,
): Promise<ReturnType<typeof historyOf>> {
  return withSession(surroundings, agent, session, async (journal, all) => {
    const mask = await loadMask(surroundings);
    const runs = Map.groupBy(
      (await Promise.all(all.map((info) => storedFrames(journal, info, session, mask)))).flat(),
      ({ run }) => run,
    );
    // Runs that overlapped are not interleaved.
    return historyOf([...runs.values()].sort(([a], [b]) => Number(a?.cursor) - Number(b?.cursor)).flat());
  });
}

/** A job is one run, which goes by the job's id. */
export async function storedFrames(
  journal: Journal,
  { id, kind, head }: SessionInfo,
  session: string,
  mask: Mask,
): Promise<Frame[]> {
  async function* entries(): AsyncIterable<Entry> {
    if (head) for await (const entry of journal.branch(head)) yield maskItem(entry, mask);
  }
  const frames = await framesOf(session, entries());
  return kind === "job" ? frames.map((frame) => ({ ...frame, run: id })) : frames;
}

/** A trajectory is one conversation: of the session's own and its jobs', the one that was active last. */
export function agentTrajectory(surroundings: Surroundings, agent: string, session: string): Promise<string> {
  return withSession(surroundings, agent, session, async (journal, all) => {
    const active = all.filter(({ turns }) => turns > 0);
    const latest = active.sort((a, b) => b.updatedAt - a.updatedAt)[0] ?? all[0];
    return exportSession(journal, latest, { format: "atif", mask: await loadMask(surroundings) });
  });
}

/** The system prompt that the session's next run would have, but for the list of tools. */
export async function agentPrompt(
  surroundings: Surroundings,
  agent: string,
  session: string,
  onProblem: (problem: string) => void,
): Promise<string> {
  const tree = treeOf(surroundings);
  const lineage = readLineage(tree, agent);
  const placement = readPlacement(sessionDir(tree, agent, session)) ?? { workspace: surroundings.cwd, mounts: [] };
  const view = viewOf(surroundings, lineage, session, placement);
  const local = await readSurroundings({ cwd: view.resolve(view.cwd), env: surroundings.env, home: true });
  return (await loadMask(local)).text(
    promptFor(local, onProblem, { view, frame: (usual) => frameOf(lineage[0], view, usual) }).system,
  );
}

async function withSession<T>(
  surroundings: Surroundings,
  agent: string,
  session: string,
  read: (journal: Journal, all: [SessionInfo, ...SessionInfo[]]) => Promise<T>,
): Promise<T> {
  const tree = treeOf(surroundings);
  requireAgent(tree, agent);
  const journal = await journalOf(surroundings);
  try {
    const names = [sessionKey(agent, session), ...namesIn(jobsDir(tree, agent, session))];
    const [first, ...rest] = (await Promise.all(names.map((name) => journal.find(name)))).flatMap((info) => info ?? []);
    if (first) return await read(journal, [first, ...rest]);
    const state = existsSync(sessionDir(tree, agent, session)) ? "has no history" : "does not exist";
    throw new CambiumError(
      "not_found",
      `The session ${session} of ${agent} ${state}. Begin it with "cambium agent send ${agent} --session ${session} MESSAGE".`,
    );
  } finally {
    await journal.close();
  }
}
