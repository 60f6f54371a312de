import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Changes, configFilesIn, keysOf, loadConfig, saveSettings } from "@cambium/config";
import { CambiumError } from "@cambium/protocol";
import { settings } from "./settings.ts";
import type { Surroundings } from "./surroundings.ts";
import { access } from "./wiring/access.ts";

export interface SavedChoice {
  file: string;
  /** The saved keys that the project's file, the environment or a flag sets too, and so decides at the next start. */
  overridden: string[];
}

/** Writes settings to the user's file, by dotted key. The running program's configuration does not change. */
export async function saveChoice(surroundings: Surroundings, changes: Changes): Promise<SavedChoice> {
  const { config, dirs } = surroundings;
  const file = config.userFile ?? (dirs && (configFilesIn(dirs.config)[0] ?? join(dirs.config, "config.json")));
  if (!file) throw new CambiumError("config", "This session has no configuration file to save to. Give it a home.");
  if (changes.provider !== undefined && existsSync(file)) await checkProviderChange(surroundings, file, changes);
  await saveSettings(settings, file, changes);
  return { file, overridden: Object.keys(changes).filter((key) => (config.sources.get(key) ?? file) !== file) };
}

/** The file's key would otherwise go to the new provider, and to remove it would lose it. */
async function checkProviderChange(surroundings: Surroundings, file: string, changes: Changes): Promise<void> {
  const env = Object.fromEntries(Object.entries(surroundings.env).filter(([name]) => !/^(LLM|CAMBIUM)_/.test(name)));
  const config = await loadConfig(settings, { cwd: surroundings.cwd, env, file });
  const bound = keysOf(settings).flatMap(({ name, rules }) =>
    rules.belongsTo === "provider" && config.sources.has(name) && !(name in changes) ? [name] : [],
  );
  if (bound.length === 0) return;
  const selected = await access({ ...surroundings, env, config })
    .select({})
    .catch(() => undefined);
  const owner = selected?.provider ?? config.values.provider;
  if (!owner || owner === changes.provider) return;
  throw new CambiumError(
    "config",
    `The choice was not saved: ${file} sets ${bound.join(" and ")} for ${owner}. Remove that there, and choose again.`,
  );
}
