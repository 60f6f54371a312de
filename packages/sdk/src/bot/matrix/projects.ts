import { projectRoot, projectStamp, trustWarnings } from "@cambium/config";
import { MATRIX } from "@cambium/matrix";
import { checkMove } from "../../moving.ts";
import type { Surroundings } from "../../surroundings.ts";
import type { BotServices, HostProfile, OwnOptions } from "../part.ts";
import { roomConfig } from "./talker.ts";

/** The project around a directory, if it has a configuration that the bot was not started with. */
export function configuredProject({ cwd, dirs, config }: BotServices, directory: string): string | undefined {
  const root = projectRoot(directory, dirs);
  return root === config.project?.root || root === projectRoot(cwd, dirs) ? undefined : root;
}

/** The user's configuration and the project's, trusted or not, as a terminal started there would read them. */
export async function projectConfig({ config }: BotServices, root: string): Promise<Surroundings["config"]> {
  const read = await config.reload(root);
  return { ...read, values: { ...read.values, workspace_dir: config.values.workspace_dir } };
}

/** What a terminal started in the host's project would warn of, beyond what the bot has said at its own start. */
export function projectWarnings(bot: BotServices, { config }: Pick<Surroundings, "config">): string[] {
  if (config.project?.root === bot.config.project?.root) return [];
  return [...config.warnings.filter((warning) => !bot.config.warnings.includes(warning)), ...trustWarnings(config)];
}

/**
 * The host for rooms that work in a project, or with `undefined` for those that need none of their own. A host keeps
 * to one configuration, so one project's restrictions and trust never reach another, and a change needs a new host.
 */
export function roomHost(bot: BotServices, usual: OwnOptions, root: string | undefined): HostProfile {
  function under(config: Surroundings["config"]): Omit<HostProfile, "name"> {
    const { matrix, reasoning_effort } = config.values;
    const options: OwnOptions = {
      ...usual,
      jobs: usual.jobs && { ...usual.jobs, config: { reasoning_effort: matrix.reasoning_effort ?? reasoning_effort } },
      checkMove(directory) {
        const other = configuredProject(bot, directory);
        checkMove(other ? { ...bot, cwd: other, config: { ...bot.config, project: undefined } } : bot, directory);
      },
    };
    return { config: roomConfig(config), options };
  }
  if (root === undefined) return { name: MATRIX, ...under(bot.config) };
  return {
    name: `${MATRIX} ${root}`,
    revision: projectStamp(bot.dirs, root),
    async load() {
      const base = await projectConfig(bot, root);
      return { base, ...under(base) };
    },
  };
}
