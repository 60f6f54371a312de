import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { CambiumError, type ModelRef } from "@cambium/protocol";
import { aliasesOf, canonicalProvider, type OAuthEndpoints, PROVIDERS, type Wire } from "../catalog.ts";
import { loadContext } from "./context.ts";
import { expand, variableNames } from "./directory.ts";
import { parseEndpoint } from "./endpoint.ts";
import { type AccessOptions, given, homeOf } from "./settings.ts";
import { readUserFile } from "./user-file.ts";

/** A built-in provider, spelt as in `providers.json`. */
export interface Preset {
  name: string;
  aliases: string[];
  wire: Wire;
  base_url: string | undefined;
  model: string | undefined;
  key_variables: string[];
  keyless: boolean | undefined;
  oauth: OAuthEndpoints | undefined;
}

export interface PresetChanges {
  baseUrl?: string | undefined;
  model?: string | undefined;
  clientId?: string | undefined;
}

export function listPresets(): Preset[] {
  return Object.entries(PROVIDERS)
    .filter(([, { wire }]) => wire !== "debug")
    .map(([name, row]) => ({
      name,
      aliases: aliasesOf(name),
      wire: row.wire,
      base_url: row.baseUrl,
      model: row.defaultModel,
      key_variables: variableNames(row, "API_KEY"),
      keyless: row.keyless,
      oauth: row.oauth,
    }));
}

export function findPreset(name: string): Preset {
  const presets = listPresets();
  const preset = presets.find((each) => each.name === canonicalProvider(name));
  if (preset) return preset;
  throw new CambiumError(
    "config",
    `No preset is named "${name}". Use one of ${presets.map((each) => each.name).join(", ")}.`,
  );
}

/** The model of each provider in `providers.json` that has one. */
export async function installedModels(options: AccessOptions): Promise<ModelRef[]> {
  const { directory } = await loadContext(options);
  return [...directory.known.values()].flatMap(({ name, entry, defaultModel }) => {
    const model = entry && (expand(entry.model, options.env) ?? defaultModel);
    return model ? [{ provider: name, model }] : [];
  });
}

/** Adds a preset to `providers.json`. The file's comments stay, and so does every value that `changes` does not name. */
export async function installPreset(
  options: AccessOptions,
  { name, wire, base_url, model }: Preset,
  changes: PresetChanges = {},
): Promise<{ path: string; outcome: "installed" | "updated" | "unchanged" }> {
  const [{ applyEdits, modify }, { parseProvidersFile }, { withFileLock, writePrivateFile }] = await Promise.all([
    import("jsonc-parser"),
    import("./providers-file.ts"),
    import("./private-file.ts"),
  ]);
  const dirs = homeOf(options);
  const path = given(options.settings.providers_file) ?? join(dirs.config, "providers.json");
  const fields = [
    { at: ["base_url"], value: changes.baseUrl && parseEndpoint(changes.baseUrl, wire, "--base-url") },
    { at: ["model"], value: given(changes.model) },
    { at: ["oauth", "client_id"], value: given(changes.clientId) },
  ].filter(({ value }) => value);
  const set = (text: string, at: (string | number)[], value: unknown): string =>
    applyEdits(text, modify(text, at, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));

  return withFileLock(join(dirs.data, "secrets", "locks", "providers.json.lock"), () => {
    const before = readUserFile(path) ?? "";
    const entries = parseProvidersFile(before, path);
    const found = entries.findIndex((entry) => entry.name === name);
    const index = found < 0 ? entries.length : found;
    let text = found < 0 ? set(before, ["providers", index], { name, wire, base_url, model }) : before;
    for (const { at, value } of fields) text = set(text, ["providers", index, ...at], value);
    if (text === before) return { path, outcome: "unchanged" };
    // Dotfiles are often links into a repository, and the link must survive.
    writePrivateFile(existsSync(path) ? realpathSync(path) : path, `${text.trimEnd()}\n`);
    return { path, outcome: found < 0 ? "installed" : "updated" };
  });
}
