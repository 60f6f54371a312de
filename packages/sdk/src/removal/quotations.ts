import { forgetLines, rememberedIn } from "@cambium/instructions";
import type { Journal, SessionInfo } from "@cambium/protocol";

const PAGE = 500;

export interface Forgotten {
  files: { file: string; lines: string[] }[];
  /** Other sessions that were given one of those lines in their prompt, and so still hold it. */
  readers: SessionInfo[];
}

/** Takes out of memory what the sessions put there. What a fork inherited is not its own, and stays. */
export async function forgetSessions(
  journal: Journal,
  workspace: string,
  sessions: readonly SessionInfo[],
  options: { dryRun: boolean },
): Promise<Forgotten> {
  const lines: string[] = [];
  for (const { id, kind } of sessions) {
    for (let cursor: number | undefined = 0; cursor !== undefined; ) {
      const page = await journal.after(id, cursor, PAGE);
      lines.push(...page.flatMap((entry) => rememberedIn(entry, kind)));
      cursor = page.at(-1)?.cursor;
    }
  }
  const files = forgetLines(workspace, lines, options);
  const gone = files.flatMap((file) => file.lines);
  return { files, readers: gone.length > 0 ? await readersOf(journal, gone, sessions) : [] };
}

async function readersOf(
  journal: Journal,
  lines: readonly string[],
  writers: readonly SessionInfo[],
): Promise<SessionInfo[]> {
  const since = Math.min(...writers.map(({ createdAt }) => createdAt));
  const readers: SessionInfo[] = [];
  for (const session of await journal.list({ kind: "main" })) {
    if (!session.head || session.updatedAt < since || writers.some(({ id }) => id === session.id)) continue;
    const setups = await Array.fromAsync(journal.branch(session.head, ["setup"]));
    if (setups.some(({ system }) => lines.some((line) => system.includes(line)))) readers.push(session);
  }
  return readers;
}
