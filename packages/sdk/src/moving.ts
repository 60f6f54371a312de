import { existsSync } from "node:fs";
import { relative, sep } from "node:path";
import { projectRoot } from "@cambium/config";
import { CambiumError, isWithin, type SessionSettings } from "@cambium/protocol";
import type { Surroundings } from "./surroundings.ts";

/**
 * The gate and the sandbox follow a session's directory, but the configuration is read once. So a session may move
 * only where that neither skips another project's restrictions nor lends it this one's trust.
 */
function obstacleTo({ cwd, dirs, config }: Surroundings, directory: string): string | undefined {
  if (directory === cwd) return undefined;
  if (
    relative(cwd, directory)
      .split(sep)
      .some((name) => /^\.(git|cambium)$/i.test(name))
  )
    return `${directory} holds settings that are protected from the model, so it cannot be the project.`;
  const startThere = "Start Cambium there; --session takes a conversation along.";
  const { project } = config;
  const configured = dirs && projectRoot(directory, dirs);
  if (configured && configured !== project?.root && configured !== projectRoot(cwd, dirs))
    return `${configured} has a configuration of its own, which is read only at start. ${startThere}`;
  if (project?.trusted && !isWithin(project.root, directory))
    return `You trusted ${project.file} for its own project, and ${directory} is outside that. ${startThere}`;
  return undefined;
}

export function checkMove(surroundings: Surroundings, directory: string): void {
  const obstacle = obstacleTo(surroundings, directory);
  if (obstacle) throw new CambiumError("config", obstacle);
}

/** What changes when a run that starts here takes up a saved session. */
export function settingsOnResume(surroundings: Surroundings, saved: SessionSettings): Partial<SessionSettings> {
  const { cwd, config } = surroundings;
  const stays = saved.movedFrom === cwd && existsSync(saved.cwd) && !obstacleTo(surroundings, saved.cwd);
  return {
    ...(!stays && { cwd, ...(saved.movedFrom && { movedFrom: null }) }),
    // Whoever asks for a dry run now must get one, whatever was switched earlier.
    ...(config.values.dry_run && saved.dryRun === false && { dryRun: true }),
  };
}
