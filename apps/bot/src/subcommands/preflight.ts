import { preflight } from "@cambium/sdk/operator";
import { OUTPUT, parseFlags, wantsJson } from "../flags.ts";
import { printResult } from "../result.ts";

const USAGE = `Usage: cambium-bot preflight [--config FILE] [--mcp-config FILE] [--output json]

Checks the configuration, provider, key, sandbox, data folder, databases, ports and MCP servers,
and says how to fix each problem. It exits with 1 if the bot could not work as it is.
It upgrades nothing, and can run beside the bot. --mcp-config checks that list of MCP servers
in place of the present one.
`;

export async function run(args: string[]): Promise<number> {
  const flags = parseFlags(args, { usage: USAGE, own: { ...OUTPUT, "mcp-config": { type: "string" } } });
  if (!flags) return 0;
  const json = wantsJson(flags.values);
  const { config: configFile, "mcp-config": mcp } = flags.values;
  return printResult(await preflight({ configFile, config: mcp === undefined ? {} : { mcp_config_path: mcp } }), json);
}
