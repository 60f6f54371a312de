import { realpathSync, statSync } from "node:fs";
import { CambiumError, type CommandContext, type CommandResult, resolvePath } from "@cambium/protocol";
import type { CommandSurroundings } from "./surroundings.ts";

export async function changeDirectory(
  path: string,
  { session, cwd: before }: CommandContext,
  surroundings: CommandSurroundings,
): Promise<CommandResult> {
  const cwd = requireDirectory(resolvePath(before, path));
  if (cwd === before) return { text: cwd, data: { cwd } };
  surroundings.checkMove(cwd);
  const movedFrom = cwd === surroundings.cwd ? null : surroundings.cwd;
  const text = `The project directory is now ${cwd}.`;
  const told =
    session.state.messages.length > 0 ? [{ type: "note" as const, label: session.nextLabel("n"), text }] : [];
  await session.append([{ type: "settings", change: { cwd, movedFrom } }, ...told]);
  return { text, data: { cwd } };
}

/** The directory's real path. */
export function requireDirectory(path: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync(path);
  } catch {
    // Missing, unreadable and malformed all come to the same.
  }
  throw new CambiumError("not_found", `${path.slice(0, 500)} is not a directory that can be entered. Check the path.`);
}
