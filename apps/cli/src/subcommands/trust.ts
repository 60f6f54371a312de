import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { readSurroundings, revokeTrust, trustProject, trustRequest } from "@cambium/sdk";
import { confirm } from "../confirm.ts";

const USAGE = `Usage: cambium trust [--yes | --show | --revoke]

Until it is trusted, a project's .cambium/config can only tighten your settings,
and the servers in its .mcp.json do not start.
Trust is kept outside the project and ends when a file changes.
In a terminal this asks first, unless --yes is given.
`;

export async function run(args: string[]): Promise<number> {
  const flag = { type: "boolean" } as const;
  const { values } = parseArgs({
    args,
    options: { yes: { ...flag, short: "y" }, show: flag, revoke: flag, help: { ...flag, short: "h" } },
  });
  const say = (text: string): number => {
    process.stdout.write(`${printable(text).trimEnd()}\n`);
    return 0;
  };
  if (values.help) return say(USAGE);
  const { config, dirs, cwd } = await readSurroundings({ home: true });
  const { project } = config;
  if (!project || !dirs)
    return say(`${cwd} has no .cambium/config.json, .cambium/config.yaml or .mcp.json, so there is nothing to trust.`);
  const sayOfEach = (state: string): number => say(project.files.map(({ file }) => `${file} ${state}`).join("\n"));
  if (values.revoke) {
    revokeTrust(dirs, project);
    return sayOfEach("is no longer trusted.");
  }
  if (config.mcpFile?.problem) say(config.mcpFile.problem);
  if (project.trusted) return sayOfEach("is trusted as it is now.");

  say(trustRequest(config) ?? `${project.file} asks for nothing that needs trust.`);
  if (values.show) return 0;
  if (process.stdin.isTTY && !values.yes && !(await confirm("Trust it?"))) {
    say("Not trusted.");
    return 1;
  }
  trustProject(dirs, project);
  return say("Trusted until the file changes.");
}
