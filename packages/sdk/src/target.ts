import { CambiumError, type Journal, type SessionInfo } from "@cambium/protocol";

/** Which session to open. With neither `key` nor `latest`, a new one. */
export interface Target {
  /** A key or an id. A key that names no session yet names a new one. */
  key?: string;
  /** The latest conversation in the project directory. */
  latest?: boolean;
  /** Continues in a copy, which works also while another process has the session open. */
  fork?: boolean;
}

/** The saved session that a target names, if any. */
export async function findTarget(
  journal: Journal,
  cwd: string,
  { key, latest, fork }: Target,
): Promise<SessionInfo | undefined> {
  if (key !== undefined) {
    if (key.trim() === "" || key.length > 200)
      throw new CambiumError("config", "A session's key must have 1 to 200 characters.");
    const found = await journal.find(key);
    if (!found && fork)
      throw new CambiumError(
        "config",
        `There is no session "${key}" to fork. Run "cambium --list" to see the saved ones.`,
      );
    return found;
  }
  if (!latest) return undefined;
  const found = (await journal.list({ cwd, kind: "main" })).find((session) => session.turns > 0);
  if (!found)
    throw new CambiumError(
      "config",
      `There is no session to resume in ${cwd}. Run "cambium --list" to see those in other directories.`,
    );
  return found;
}
