import { randomBytes } from "node:crypto";
import { parseArgs } from "node:util";
import { maskOf, serveTools } from "@cambium/sdk";
import { EXIT_CODES, maskErrorsWith, UsageError } from "../exit.ts";
import { onInterrupt } from "../interrupt.ts";
import { printWarnings, surroundingsOf } from "../start.ts";

const USAGE = `Usage: cambium serve [--port [N]] [--tools GROUPS] [--cwd DIR]
                     [--approval-mode MODE] [--add-dir DIR] [--dry-run] [--config FILE]

Offers Cambium's tools to an MCP client over stdio, or with --port at http://127.0.0.1:N/mcp.
The port is 7850 by default, and 0 takes a free one. Its token is serve_token, or else is printed.
Calls pass your policy. Nobody can be asked, so the default mode is sandbox.
`;

export async function run(args: string[]): Promise<number> {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    args: args.map((word, at) => (word === "--port" && /^(--|$)/.test(args[at + 1] ?? "") ? "--port=" : word)),
    options: {
      port: text,
      tools: text,
      cwd: text,
      config: text,
      "approval-mode": text,
      "add-dir": { ...text, multiple: true },
      "dry-run": { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    process.stdout.write(USAGE);
    return EXIT_CODES.done;
  }
  const { port, cwd, ...flags } = values;
  if (port && !(/^\d+$/.test(port) && Number(port) <= 65_535))
    throw new UsageError(`--port must be a number from 0 to 65535, not "${port}".`);
  const surroundings = await surroundingsOf(flags, cwd);
  printWarnings({ ...surroundings, config: { ...surroundings.config, mcpFile: undefined } });

  const { port: usualPort, serve_token: configured } = surroundings.config.values;
  const token = configured ?? randomBytes(24).toString("base64url");
  const http = port === undefined ? undefined : { port: port ? Number(port) : usualPort, token };
  const stopped = new Promise<void>((stop) => {
    onInterrupt(stop);
    if (!http) process.stdin.once("end", stop).once("close", stop);
  });
  const service = await serveTools(surroundings, { http, addDirs: flags["add-dir"] });
  maskErrorsWith(maskOf(service.host));
  if (http) process.stderr.write(`Serving MCP at ${service.url}\n${configured ? "" : `Token: ${token}\n`}`);
  else if (process.stdin.isTTY) process.stderr.write("Serving MCP on stdin and stdout. Ctrl-C stops.\n");
  await stopped;
  await service.close();
  return EXIT_CODES.done;
}
