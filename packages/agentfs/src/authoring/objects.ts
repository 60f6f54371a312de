import { relative } from "node:path";
import { BUILTIN_TOOLS, usageOf } from "../tools/builtin.ts";
import { agentPaths, type Tree } from "../tree/layout.ts";
import { CONFIGURED_MODEL, checkModelName } from "../tree/models.ts";
import { AGENT_SH } from "./agent-sh.ts";
import type { Entry } from "./entries.ts";

/** The command line that starts Cambium. */
export type Program = readonly string[];

/** A script finds the tree from its own place, so that it also works through a link, in a copy, and as `/ctx`. */
function script(path: string, command: string): Entry {
  const body = `self=$(readlink -f -- "$0")\nexport CTX_ROOT="\${self%/${path}}"\nexec ${command} "$@"\n`;
  return { kind: "script", path, body };
}

const object = (path: string, words = `exec ${path}`): Entry => script(path, `"$CTX_ROOT/bin/ctx" ${words}`);
const seed = (path: string, value: string): Entry => ({ kind: "seed", path, text: `${value}\n` });
const directory = (path: string): Entry => ({ kind: "directory", path });

/** All that a tree has without any agent. */
export function baseEntries({ uid }: Tree, program: Program): Entry[] {
  const quoted = program.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  return [
    ...["bin", "model", "agent", "tool", `home/${uid}/tool`, "shared"].map(directory),
    script("bin/ctx", quoted),
    object("bin/tsh", "tsh"),
    { kind: "script", path: "bin/agent.sh", body: AGENT_SH },
    object(`model/${CONFIGURED_MODEL}`),
    { kind: "link", path: "model/main", target: CONFIGURED_MODEL },
    ...modelEntries("debug/echo"),
    ...[...BUILTIN_TOOLS].flatMap(([name, builtin]) => [
      object(`tool/${name}`),
      seed(`tool/${name}.d/description`, builtin.description),
      seed(`tool/${name}.d/usage`, usageOf(name, builtin)),
      seed(`tool/${name}.d/native`, builtin.native),
    ]),
  ];
}

/** An alias has no entries of its own. */
export function modelEntries(name: string): Entry[] {
  const path = `model/${checkModelName(name)}`;
  return name.includes("/") ? [object(path), seed(`${path}.d/id`, name)] : [];
}

/** What an agent has beside its controls. */
export function agentEntries(tree: Tree, name: string): Entry[] {
  const { root, sessions } = agentPaths(tree, name);
  return [
    object(`agent/${name}`, `agent run ${name}`),
    ...[root, `${sessions}/index`, `${sessions}/default/context`].map((path) => directory(relative(tree.root, path))),
  ];
}
