import { parseArgs } from "node:util";
import { printable } from "@cambium/cli";
import { readSurroundings } from "@cambium/sdk";
import { runSkillRequest, skillRequest } from "@cambium/sdk/program";
import { UsageError } from "../exit.ts";
import { isJson } from "../flags.ts";
import { printWarnings } from "../start.ts";

const USAGE = `Usage: cambium skill [list] [--output json]
       cambium skill install PATH | GIT-URL[#FOLDER] [--force]
       cambium skill remove NAME
       cambium skill test PATH | NAME

A skill is a folder with a SKILL.md. Installing copies it and runs nothing.
Testing checks its front matter, requirements and links, then runs its test files.
`;

export async function run(args: string[]): Promise<number> {
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { force: flag, output: { type: "string" }, config: { type: "string" }, help: { ...flag, short: "h" } },
  });
  if (values.help) {
    process.stdout.write(USAGE);
    return 0;
  }
  const [action, target = "", extra] = positionals;
  if (extra !== undefined) throw new UsageError(`Name one skill at a time; "${extra}" is a second.`);
  const json = isJson(values.output);
  const request = skillRequest(action, target, values.force ?? false);
  const surroundings = await readSurroundings({ home: true, configFile: values.config });
  printWarnings(surroundings);
  const { ok = true, text, data } = await runSkillRequest(surroundings, request);
  process.stdout.write(`${json ? JSON.stringify(data ?? { ok, text }) : printable(text)}\n`);
  return ok ? 0 : 1;
}
