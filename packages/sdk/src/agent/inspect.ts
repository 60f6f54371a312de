import { existsSync } from "node:fs";
import { readLineage, requireAgent, sessionDir } from "@cambium/agentfs";
import { framesOf, historyOf, readPlacement } from "@cambium/agentfs/runtime";
import { maskItem } from "@cambium/policy/masking";
import { CambiumError, type Entry, type Journal, type SessionInfo } from "@cambium/protocol";
import { exportSession } from "../export.ts";
import { loadMask } from "../masking.ts";
import { journalOf } from "../services.ts";
import { readSurroundings, type Surroundings } from "../surroundings.ts";
import { promptFor } from "../wiring/instructions.ts";
import { frameOf, treeOf, viewOf } from "./host.ts";
import { sessionKey } from "./sessions.ts";

/** What a session's history files hold, read from the journal that they are made from. */
export function agentHistory(
  surroundings: Surroundings,
  agent: string,
  session: string,
): Promise<ReturnType<typeof historyOf>> {
  return withSession(surroundings, agent, session, async (journal, { head }) => {
    const mask = await loadMask(surroundings);
    async function* entries(): AsyncIterable<Entry> {
      if (head) for await (const entry of journal.branch(head)) yield maskItem(entry, mask);
    }
    return historyOf(await framesOf(session, entries()));
  });
}

export function agentTrajectory(surroundings: Surroundings, agent: string, session: string): Promise<string> {
  return withSession(surroundings, agent, session, async (journal, info) =>
    exportSession(journal, info, { format: "atif", mask: await loadMask(surroundings) }),
  );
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
  read: (journal: Journal, info: SessionInfo) => Promise<T>,
): Promise<T> {
  const tree = treeOf(surroundings);
  requireAgent(tree, agent);
  const journal = await journalOf(surroundings);
  try {
    const info = await journal.find(sessionKey(agent, session));
    if (info) return await read(journal, info);
    const state = existsSync(sessionDir(tree, agent, session)) ? "has no history" : "does not exist";
    throw new CambiumError(
      "not_found",
      `The session ${session} of ${agent} ${state}. Begin it with "cambium agent send ${agent} --session ${session} MESSAGE".`,
    );
  } finally {
    await journal.close();
  }
}
