import { parseCommandLine } from "@cambium/commands";
import type { Changes } from "@cambium/config";
import type { CommandResult, SessionState } from "@cambium/protocol";
import type { Host } from "../host.ts";
import { saveChoice } from "../save-choice.ts";

const fieldsOf = (value: unknown): Record<string, unknown> => (typeof value === "object" ? { ...value } : {});

/** Makes a choice of model, pruner or explorer the next session's too. Resolves to what to tell the user. */
export async function rememberChoice(
  host: Host,
  state: SessionState,
  line: string,
  result: CommandResult,
): Promise<string | undefined> {
  const changes = changesOf(host, state, line, result);
  if (Object.keys(changes).length === 0 || !(host.dirs ?? host.config.userFile)) return undefined;
  const { file, overridden } = await saveChoice(host, changes);
  const sources = new Set(overridden.map((key) => host.config.sources.get(key)));
  return `Saved to ${file}.${sources.size > 0 ? ` At the next start, ${[...sources].join(" and ")} will still come first.` : ""}`;
}

function changesOf(
  { options }: Host,
  { settings, facts }: SessionState,
  line: string,
  { data }: CommandResult,
): Changes {
  const { name, args } = parseCommandLine(line) ?? {};
  if (!args) return {};
  if (name === "model" || name === "provider") {
    const { provider, model, baseUrl } = settings.model;
    // An endpoint from the environment will be there again; one from a flag would be lost.
    const flagged = baseUrl !== undefined && baseUrl === options.model?.baseUrl?.replace(/\/$/, "");
    return options.provider ? {} : { provider, model, ...(flagged && { base_url: baseUrl }) };
  }
  const chosen =
    name === "pruner"
      ? Object.entries(fieldsOf(facts.pruner)).map(([key, value]) => [`pruner.${key}`, value])
      : Object.entries(fieldsOf(fieldsOf(data).save));
  return Object.fromEntries(chosen.map(([key, value]) => [key, value === null || value === "" ? undefined : value]));
}
