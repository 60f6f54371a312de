import { createReadStream, statSync } from "node:fs";
import {
  agentPaths,
  currentSession,
  existingPath,
  list,
  openSpace,
  pathInTree,
  sessionDir,
  type Tree,
  userHome,
} from "@cambium/agentfs";
import { UsageError } from "../../exit.ts";
import { parse, withHelp } from "./arguments.ts";
import { printLines, treeHere } from "./here.ts";

const LS = `Usage: cambium ls [PATH]

Lists a folder of the tree. Under model, agent and tool it lists the objects, without their .sock and .d.
`;

const CAT = `Usage: cambium cat PATH…

Prints files of the tree, such as agent/coder.d/system.md.
`;

const PATH = `Usage: cambium path [PATH]                    The tree, or a path in it
       cambium path home                      Your home in it
       cambium path shared SPACE              A shared space, which is made if it is new
       cambium path agent|model|tool NAME     An object
       cambium path session AGENT [SESSION]   A session's folder
`;

export const ls = withHelp(LS, (args) => printLines(list(treeHere(), parse(args, LS, [0, 1]).positionals[0] ?? ".")));

export const cat = withHelp(CAT, async (args) => {
  const files = parse(args, CAT, [1, Infinity]).positionals.map((path) => {
    const file = existingPath(treeHere(), path);
    if (statSync(file).isFile()) return file;
    throw new UsageError(`${path} is not a file. Use "cambium ls" for a folder, and nc -U for a socket.`);
  });
  for (const file of files) {
    for await (const chunk of createReadStream(file)) {
      // A reader that has left wants no more.
      if (await new Promise((resolve) => process.stdout.write(chunk, resolve))) return 0;
    }
  }
  return 0;
});

export const path = withHelp(PATH, (args) => printLines([locate(treeHere(), parse(args, PATH, [0, 3]).positionals)]));

function locate(tree: Tree, [kind = ".", name, session]: string[]): string {
  if (name === undefined) return kind === "home" ? userHome(tree) : pathInTree(tree, kind);
  if (kind === "session") return sessionDir(tree, name, session ?? currentSession(tree, name));
  if (session === undefined) {
    if (kind === "shared") return openSpace(tree, name);
    if (kind === "agent") return agentPaths(tree, name).executable;
    if (kind === "model" || kind === "tool") return pathInTree(tree, `${kind}/${name}`);
  }
  throw new UsageError(PATH.trimEnd());
}
