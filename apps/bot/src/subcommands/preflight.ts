import { preflight } from "@cambium/sdk/operator";
import { botOptionsOf, MODEL, OUTPUT, parseFlags, wantsJson } from "../flags.ts";
import { printResult } from "../result.ts";

const USAGE = `Usage: cambium-bot preflight [FLAGS OF run] [--mcp-config FILE] [--output json]

Checks the configuration, provider, key, sandbox, data folder, databases, ports and MCP servers,
and says how to fix each problem. It exits with 1 if the bot could not work as it is.
It upgrades nothing, and can run beside the bot. --mcp-config checks that list of MCP servers
in place of the present one.
`;

export async function run(args: string[]): Promise<number> {
  const flags = parseFlags(args, { usage: USAGE, own: { ...MODEL, ...OUTPUT, "mcp-config": { type: "string" } } });
  if (!flags) return 0;
  const json = wantsJson(flags.values);
  const file = flags.values["mcp-config"];
  const config = file === undefined ? {} : { mcp_config_path: file };
  return printResult(await preflight({ ...botOptionsOf(flags.values), config }), json);
}
