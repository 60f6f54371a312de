import { existsSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { linesOf, namesIn, readText, readValue } from "../tree/files.ts";
import { type AgentPaths, agentPaths, CTX, type Tree } from "../tree/layout.ts";
import { checkName, isName } from "../tree/names.ts";
import { type Grants, type Mount, parseGrants, parseMounts } from "./grants.ts";

/** An `owned` agent is stopped with its parent, and a `detached` one is not. */
export const LIVES = ["owned", "detached"] as const;
export type Life = (typeof LIVES)[number];

/** The owner's mode bits of the `perm` file. */
export interface Ceiling {
  read: boolean;
  write: boolean;
  shell: boolean;
}

/** What `agent/<name>.d/` says. */
export interface Agent extends Grants {
  name: string;
  paths: AgentPaths;
  description: string;
  /** `system.md` */
  instructions: string;
  /** `prompt.template.md`, unless it is missing or empty. */
  template: string | undefined;
  /** An alias or `provider/model`, for `resolveModel`. */
  model: string;
  /** The parent's name. The file spells it `agent:NAME`. */
  parent: string | undefined;
  life: Life;
  /** The subject of its rules in `policy`. */
  label: string;
  mounts: Mount[];
  /** Its `CTX_PATH`, spelt with `/ctx`. */
  path: string[];
  /** Where it starts, in the sandbox. */
  cwd: string;
  perm: Ceiling;
}

export function agentNames(tree: Tree): string[] {
  return namesIn(join(tree.root, "agent"))
    .flatMap((name) => (name.endsWith(".d") ? [name.slice(0, -2)] : []))
    .filter(isName);
}

export function hasAgent(tree: Tree, name: string): boolean {
  return existsSync(agentPaths(tree, name).controls);
}

export function requireAgent(tree: Tree, name: string): AgentPaths {
  if (hasAgent(tree, name)) return agentPaths(tree, name);
  const others = agentNames(tree);
  const fix =
    others.length > 0
      ? `The agents are ${others.join(", ")}. To add it, run "cambium agent new ${name}".`
      : 'Run "cambium bootstrap" for the reference agents.';
  throw new CambiumError("not_found", `There is no agent "${name}" in ${tree.root}. ${fix}`);
}

/** Reads the files afresh. One that is missing has its default, but no `policy` or no `perm` allows nothing. */
export function readAgent(tree: Tree, name: string): Agent {
  const paths = requireAgent(tree, name);
  const file = (control: string): string => join(paths.controls, control);
  const label = readValue(file("label")) ?? `${name}_t`;
  return {
    name,
    paths,
    description: readText(file("description"))?.trim() ?? "",
    instructions: readText(file("system.md"))?.trim() ?? "",
    template: readText(file("prompt.template.md"))?.trim() || undefined,
    model: readValue(file("model")) ?? "main",
    parent: readParent(paths),
    life: checkLife(readValue(file("life")) ?? "owned", file("life")),
    label,
    ...parseGrants(readText(file("policy")), file("policy"), label),
    mounts: parseMounts(readText(file("mount")), file("mount")),
    path: existsSync(file("path")) ? parsePath(readText(file("path"))) : defaultToolPath(tree),
    cwd: checkCwd(readValue(file("cwd")) ?? "/workspace", file("cwd")),
    perm: readCeiling(paths),
  };
}

export function parsePath(content: string | undefined): string[] {
  return linesOf(content).flatMap(({ text }) => text.split(":").filter(Boolean));
}

/** One `stat`, so it can be asked before every call. */
export function readCeiling({ controls }: AgentPaths): Ceiling {
  const mode = statSync(join(controls, "perm"), { throwIfNoEntry: false })?.mode ?? 0;
  return { read: (mode & 0o400) !== 0, write: (mode & 0o200) !== 0, shell: (mode & 0o100) !== 0 };
}

export function readParent({ controls }: AgentPaths): string | undefined {
  return readValue(join(controls, "parent"))?.replace(/^agent:/, "");
}

export function defaultToolPath({ uid }: Tree): string[] {
  return [`${CTX}/tool`, `${CTX}/home/${uid}/tool`];
}

/** The session that a command means when it names none. */
export function currentSession(tree: Tree, name: string): string {
  return checkName("session", readValue(agentPaths(tree, name).current) ?? "default");
}

export function checkLife(value: string, where: string): Life {
  const life = LIVES.find((each) => each === value);
  if (life) return life;
  throw new CambiumError("config", `${where}: expected ${LIVES.join(" or ")}, not ${JSON.stringify(value)}.`);
}

export function checkCwd(value: string, where: string): string {
  if (isAbsolute(value) && !/\p{Cc}/u.test(value)) return value;
  throw new CambiumError("config", `${where}: expected an absolute path in the sandbox, such as /workspace.`);
}
