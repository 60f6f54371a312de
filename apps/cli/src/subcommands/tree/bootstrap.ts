import { join } from "node:path";
import { bootstrap, type Finding, survey } from "@cambium/agentfs/authoring";
import { counted, hasCode, modelKey } from "@cambium/protocol";
import { createAccess, installedModels } from "@cambium/providers/access";
import { accessOptions, homeDirs } from "@cambium/sdk/program";
import { asTyped } from "../../program.ts";
import { surroundingsOf } from "../../start.ts";
import { parse, withHelp } from "./arguments.ts";
import { printLines, treeHere } from "./here.ts";
import { THIS_PROGRAM } from "./program.ts";

const USAGE = `Usage: cambium bootstrap [--check | --dry-run]

Makes the tree at CTX_ROOT, or brings it up to date. Whatever you have added or edited stays.
  --dry-run   List what would be written
  --check     The same, and exit with 1 if that is anything
`;

const NOTES: Partial<Record<Finding["action"], string>> = {
  keep: "it is yours; remove it to get the generated one",
  unlinked: "no request follows this file; move it away, bootstrap again, and set model/route from it",
  retired: "no longer a reference agent; kept for you to review",
};

export const run = withHelp(USAGE, async (args) => {
  const flag = { type: "boolean" } as const;
  const { check, "dry-run": dryRun } = parse(args, USAGE, [0, 0], { check: flag, "dry-run": flag }).values;
  const tree = treeHere();
  const options = accessOptions(await surroundingsOf({}));
  const configured = await createAccess(options)
    .select()
    .then(
      (model) => [model],
      // A tree is of use before any model is set up.
      (error: unknown) => (hasCode(error, "config") ? [] : Promise.reject(error)),
    );
  const findings = (check || dryRun ? survey : bootstrap)(tree, {
    program: THIS_PROGRAM,
    routeFile: options.settings.route_file || join(homeDirs(process.env).config, "route"),
    models: [...configured, ...(await installedModels(options))].map(modelKey),
  });
  const changes = findings.filter(({ action }) => !NOTES[action]).length;
  const listed = check || dryRun ? findings : findings.filter(({ action }) => action !== "create");
  printLines(listed.map(({ action, path }) => `${action} ${path}${NOTES[action] ? ` (${NOTES[action]})` : ""}`));
  const count = counted(changes, "entry", "entries");
  if (changes === 0) return printLines([`${tree.root} is up to date.`]);
  if (!check && !dryRun) return printLines([`Wrote ${count} in ${tree.root}.`]);
  printLines([asTyped(`"cambium bootstrap" would write ${count} in ${tree.root}.`)]);
  return check ? 1 : 0;
});
