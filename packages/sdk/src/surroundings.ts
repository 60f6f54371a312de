import { realpathSync, statSync } from "node:fs";
import {
  type Dirs,
  type Environment,
  homeDirs,
  type LoadedConfig,
  type LoadOptions,
  loadConfig,
} from "@cambium/config";
import { CambiumError, resolvePath } from "@cambium/protocol";
import { REPLACED_KEYS } from "./replaced-keys.ts";
import { settings } from "./settings.ts";

export interface SurroundingsOptions {
  /** The project directory; by default the process's. */
  cwd?: string;
  /** By default the process's. Keys and `CAMBIUM_*` settings are read from it, and commands inherit it. */
  env?: Environment;
  /**
   * `true` uses the user's configuration and saved sessions, as the terminal does, and a path uses that folder for
   * both. Left out, nothing is read from the home or the project's `.cambium`, and the journal lives in memory.
   */
  home?: boolean | string;
  /** A configuration file to read in place of the user's and the project's. */
  configFile?: string;
  overrides?: LoadOptions["overrides"];
}

/** Where Cambium runs and how it is configured. Reading this writes nothing. */
export interface Surroundings {
  cwd: string;
  env: Environment;
  dirs: Dirs | undefined;
  config: LoadedConfig<typeof settings>;
}

export async function readSurroundings(options: SurroundingsOptions): Promise<Surroundings> {
  const { env = process.env, home, configFile: file, overrides } = options;
  const cwd = existingDirectory(process.cwd(), options.cwd ?? ".");
  const dirs = home ? homeDirs(home === true ? env : { CAMBIUM_HOME: home }) : undefined;
  const config = await loadConfig(settings, { cwd, env, dirs, file, overrides, advice: REPLACED_KEYS });
  return { cwd, env, dirs, config };
}

export function existingDirectory(from: string, path: string): string {
  const directory = resolvePath(from, path);
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(directory);
  throw new CambiumError("config", `${directory} is not a directory. Check the path.`);
}
