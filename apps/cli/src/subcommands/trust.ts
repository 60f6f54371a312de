import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { readSurroundings } from "@cambium/sdk";
import { projectFolders, revokeTrust, trustProject, trustRequest } from "@cambium/sdk/program";
import { confirm } from "../confirm.ts";

const USAGE = `Usage: cambium trust [--yes | --show | --revoke]

Until it is trusted, a project's .cambium/config can only tighten your settings,
and the servers in its .mcp.json do not start.
Trust is kept outside the project and ends when a file changes.
In a terminal this asks first, unless --yes is given.
A project that has neither file is given an empty .cambium/config.json to hold its trust.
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
  if (!project || !dirs) {
    const file = join(projectFolders(cwd).at(-1) ?? cwd, ".cambium", "config.json");
    if (values.show || values.revoke || dirname(file) === dirs?.config) return say(`${cwd} is not trusted.`);
    say(
      "Trust lets this project's instruction files and skills lead outside it, and starts your other agents' MCP servers here.",
    );
    if (!values.yes && !(process.stdin.isTTY && (await confirm(`Create an empty ${printable(file)} and trust it?`)))) {
      say(`Not trusted. With --yes, an empty ${file} is created and trusted.`);
      return process.stdin.isTTY ? 1 : 0;
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "{}\n", { flag: "wx" });
    return run(["--yes"]);
  }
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
