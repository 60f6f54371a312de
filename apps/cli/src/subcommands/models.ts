import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { hasCode, type ModelRef } from "@cambium/protocol";
import { formatListing } from "@cambium/providers";
import { type Access, createAccess, type ModelFlags } from "@cambium/providers/access";
import { accessOptions, providerOf } from "@cambium/sdk/program";
import { isJson } from "../flags.ts";
import { printWarnings, surroundingsOf } from "../start.ts";

const USAGE = `Usage: cambium models [--provider NAME] [--model ID] [--base-url URL] [--config FILE] [--output text|json]

Lists the current model, the configured ones and the provider's catalogue, with each one's window and price.
`;

export async function run(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const help = { type: "boolean", short: "h" } as const;
  const options = { provider: text, model: text, "base-url": text, config: text, output: text, help };
  const { values } = parseArgs({ args, options });
  const { provider, model } = values;
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const json = isJson(values.output);

  const surroundings = await surroundingsOf({ config: values.config });
  printWarnings(surroundings);
  const access = createAccess(accessOptions(surroundings));
  const current = await currentModel(access, { provider, model, baseUrl: values["base-url"] });
  const listing = await providerOf(surroundings, access).list(current);

  const { models, problem } = listing;
  if (problem) process.stderr.write(`cambium: The catalogue is not available: ${printable(problem)}\n`);
  if (models.length === 0 && !problem) process.stderr.write(`cambium: ${current.provider} lists no models.\n`);
  const lines = json ? models.map((row) => JSON.stringify(row)) : [printable(formatListing(listing))];
  if (models.length > 0) process.stdout.write(`${lines.join("\n")}\n`);
  return problem && models.length === 0 ? 1 : 0;
}

/** Someone who asks for the list may not have chosen a model yet, and needs only the provider. */
async function currentModel(access: Access, flags: ModelFlags): Promise<ModelRef> {
  try {
    return await access.select({ flags });
  } catch (error) {
    if (!hasCode(error, "config")) throw error;
    const provider = await access.select({ flags: { ...flags, model: "any" } }).catch(() => Promise.reject(error));
    return { ...provider, model: "" };
  }
}
