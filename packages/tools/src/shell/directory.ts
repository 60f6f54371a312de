import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import type { FileView, SessionContext } from "@cambium/protocol";

const FACT = "shell_directory";

/** Where the next command starts. Moving the session to another project takes the shell along. */
export function shellDirectory({ state }: SessionContext): string {
  const fact = state.facts[FACT] as { project: string; directory: string } | undefined;
  return fact?.project === state.settings.cwd ? fact.directory : state.settings.cwd;
}

/** Records where a command left the shell, and returns a remark for the model if that is somewhere new. */
export async function moveShell(
  session: SessionContext,
  reported: string,
  view?: FileView,
): Promise<string | undefined> {
  const project = session.state.settings.cwd;
  const before = shellDirectory(session);
  let directory = resolve(reported);
  if (directory === before) return undefined;
  // The shell reports the real path, and the project may be known by a link.
  if (directory === (view?.cwd ?? (await realpath(project).catch(() => project)))) directory = project;
  if (directory === before) return undefined;
  await session.append([{ type: "fact", kind: FACT, data: { project, directory } }]);
  return directory === project
    ? `The shell is back in ${view?.cwd ?? project}`
    : `The shell is now in ${directory}; other tools' paths stay relative to the project.`;
}
