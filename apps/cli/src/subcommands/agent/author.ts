import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import {
  AGENT_UPDATE,
  agentPaths,
  BUILTIN_TOOLS,
  CTX,
  checkMount,
  defaultToolPath,
  EVERY,
  hasAgent,
  isName,
  type Mount,
  parsePath,
  readText,
  SCHEDULE,
  type Tree,
  toolsOn,
} from "@cambium/agentfs";
import {
  checkNewAgent,
  createAgent,
  type Draft,
  loadProfile,
  parseShare,
  stated,
  updateAgent,
} from "@cambium/agentfs/authoring";
import { homeDirs, parseConfig, projectFolders } from "@cambium/config";
import { CambiumError } from "@cambium/protocol";
import { UsageError } from "../../exit.ts";
import { parse } from "../tree/arguments.ts";
import { printLines, treeHere } from "../tree/here.ts";
import { THIS_PROGRAM } from "../tree/program.ts";

const ONE = { type: "string" } as const;
const MANY = { type: "string", multiple: true } as const;
const OPTIONS = { from: ONE, model: ONE, label: ONE, parent: ONE, life: ONE, cwd: ONE, tool: MANY, shared: MANY };

/** Set for `tool/agent.create`, so that it can call `agent new` to do the writing. */
const IN_TOOL = "CTX_AGENT_CREATE";

export async function create(args: string[]): Promise<number> {
  const tree = treeHere();
  const { name, draft } = await read("new", args);
  if (hasAgent(tree, name)) return update(tree, name, draft);
  const tool = toolsOn(tree, [`${CTX}/tool`]).find((each) => each.name === "agent.create");
  if (!tool || process.env[IN_TOOL]) {
    createAgent(tree, name, draft, THIS_PROGRAM);
    return printLines([`Created agent/${name}.`]);
  }
  checkNewAgent(tree, name, draft);
  const { status, error } = spawnSync(tool.file, {
    input: `${JSON.stringify({ name, ...draft })}\n`,
    env: { ...process.env, CTX_ROOT: tree.root, [IN_TOOL]: "1" },
    stdio: ["pipe", "inherit", "inherit"],
  });
  if (status === 0) return 0;
  throw new CambiumError(
    "failed",
    `tool/agent.create failed (${status === null && error ? error.message : `exit code ${status}`}). Mend or remove it.`,
  );
}

export async function apply(args: string[]): Promise<number> {
  const { name, draft } = await read("apply", args);
  if (Object.keys(draft).length === 0)
    throw new UsageError("There is nothing to apply. Give --from PROFILE or a flag.");
  return update(treeHere(), name, draft);
}

function update(tree: Tree, name: string, draft: Draft): number {
  const changed = updateAgent(tree, name, draft);
  return printLines([
    `agent/${name} exists. ${changed.length > 0 ? `Updated ${changed.join(", ")}.` : "Nothing changed."}`,
  ]);
}

/** Flags go over the profile. */
async function read(action: string, given: string[]): Promise<{ name: string; draft: Draft }> {
  const usage = `Give the agent's name, or --from PROFILE. Run "cambium agent ${action} --help".`;
  const { args, mounts } = takeMounts(given);
  const { values, positionals } = parse(args, usage, [0, 1], OPTIONS);
  const { from, tool, shared, ...rest } = values;
  const profile =
    from === undefined
      ? undefined
      : await loadProfile(from, { cwd: process.cwd(), folders: profileFolders(), parse: parseConfig });
  const name = positionals[0] ?? profile?.name;
  if (name === undefined) throw new UsageError(usage);
  for (const warning of profile?.warnings ?? []) process.stderr.write(`cambium: ${warning}\n`);
  const tools = tool?.flatMap((names) => names.split(","));
  for (const each of unknownTools(treeHere(), name, tools ?? profile?.draft.tools ?? []))
    process.stderr.write(`cambium: ${each} is not on the path of ${name} yet. "tsh --list" shows the tools.\n`);
  const flags = { ...rest, tools, shared: shared?.map(parseShare), mounts: mounts.length > 0 ? mounts : undefined };
  return { name, draft: { ...stated(profile?.draft ?? {}), ...stated(flags) } };
}

/** Cambium's own tools depend on the configuration, and are told by the underscore in their names. */
function unknownTools(tree: Tree, agent: string, names: readonly string[]): string[] {
  const own = parsePath(readText(join(agentPaths(tree, agent).controls, "path")));
  const onPath = toolsOn(tree, [...defaultToolPath(tree), ...own]).map(({ name }) => name);
  const known = [EVERY, AGENT_UPDATE, SCHEDULE, "bash", "explore", "memory", ...BUILTIN_TOOLS.keys(), ...onPath];
  return names.filter((name) => isName(name) && !name.includes("_") && !known.includes(name));
}

function profileFolders(): string[] {
  const user = homeDirs({ ...process.env, CAMBIUM_HOME: undefined }).config;
  return [
    ...projectFolders(process.cwd()).flatMap((folder) => [".cambium", ".cortexfs"].map((own) => join(folder, own))),
    homeDirs(process.env).config,
    join(user, "../cortexfs"),
  ].map((folder) => join(folder, "agents"));
}

/** `parseArgs` has no flag of three values. */
function takeMounts(given: string[]): { args: string[]; mounts: Mount[] } {
  const [args, mounts]: [string[], Mount[]] = [[...given], []];
  for (let at = args.indexOf("--mount"); at >= 0; at = args.indexOf("--mount")) {
    const [, source, target, mode] = args.splice(at, 4);
    mounts.push(checkMount(source && resolve(source), target, mode));
  }
  return { args, mounts };
}
