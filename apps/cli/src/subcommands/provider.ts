import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { addModels } from "@cambium/agentfs/authoring";
import { modelKey } from "@cambium/protocol";
import {
  type AccessOptions,
  createAccess,
  findPreset,
  installedModels,
  installPreset,
  listPresets,
  type ModelFlags,
  type Preset,
  type PresetChanges,
} from "@cambium/providers/access";
import { accessOptions } from "@cambium/sdk/program";
import { UsageError } from "../exit.ts";
import { surroundingsOf } from "../start.ts";
import { list, say } from "./auth/output.ts";
import { treeHere } from "./tree/here.ts";

const USAGE = `Usage: cambium provider preset list [--output json]
       cambium provider preset show NAME
       cambium provider preset install NAME [--base-url URL] [--model ID] [--client-id ID]
       cambium provider route [--provider NAME] [--model ID] [--base-url URL] [--output json]
       cambium provider auth …              The same as "cambium auth".

A preset is a built-in provider, which works without being installed. Installing
writes it into providers.json, where you can change it.
route shows where a model's requests would go, with which key slot, and why.
Each takes --config FILE.
`;

export async function run(args: string[]): Promise<number> {
  if (args[0] === "auth") return (await import("./auth.ts")).run(args.slice(1));
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      provider: text,
      model: text,
      "base-url": text,
      "client-id": text,
      output: text,
      config: text,
      help: { type: "boolean", short: "h" },
    },
  });
  const { provider, model, "base-url": baseUrl, "client-id": clientId, output, config } = values;
  if (values.help || positionals.length === 0) return say(USAGE);
  const options = async (): Promise<AccessOptions> => accessOptions(await surroundingsOf({ config }));
  const [topic, action = "list", name, ...extra] = positionals;

  if (topic === "route" && positionals.length === 1)
    return route(await options(), { provider, model, baseUrl }, output);
  if (topic === "preset" && action === "list" && !name) {
    return list(output, listPresets(), ["NAME", "ALIASES", "WIRE", "ENDPOINT"], (preset) => [
      preset.name,
      preset.aliases.join(", "),
      preset.wire,
      preset.base_url ?? "(yours)",
    ]);
  }
  if (topic === "preset" && name && extra.length === 0) {
    if (action === "show") return say(JSON.stringify(findPreset(name), null, output === "json" ? 0 : 2));
    if (action === "install") return install(await options(), findPreset(name), { baseUrl, model, clientId });
  }
  throw new UsageError(
    'Expected "preset list", "preset show NAME", "preset install NAME" or "route". Run "cambium provider --help".',
  );
}

async function install(options: AccessOptions, preset: Preset, changes: PresetChanges): Promise<number> {
  const {
    name,
    key_variables: [variable],
  } = preset;
  const { path, outcome } = await installPreset(options, preset, changes);
  const tree = treeHere();
  if (existsSync(tree.root)) addModels(tree, (await installedModels(options)).map(modelKey));
  if (outcome === "unchanged") return say(`${name} is already in ${path}.`);
  if (outcome === "updated") return say(`Updated ${name} in ${path}.`);
  say(`Installed ${name} in ${path}.`);
  return preset.keyless
    ? 0
    : say(`For its credential, run "cambium auth login ${name}"${preset.oauth ? "" : ` or set ${variable}`}.`);
}

async function route(options: AccessOptions, flags: ModelFlags, output: string | undefined): Promise<number> {
  const access = createAccess(options);
  const { provider, model, ...rest } = await access.select({ flags });
  const { baseUrl, slot, route } = await access.locate({ provider, model, ...rest });
  const found = {
    provider,
    model,
    endpoint: baseUrl,
    socket: route?.socket,
    slot,
    target: route?.target ?? "direct",
    rule: route?.rule,
  };
  return list(output, [found], ["MODEL", "ENDPOINT", "SLOT", "ROUTE", "RULE"], () => [
    `${provider}/${model}`,
    found.socket ?? baseUrl,
    slot,
    found.target,
    found.rule ?? "(none)",
  ]);
}
