import { join } from "node:path";
import { currentSession, isName, namesIn, requireAgent, sessionDir } from "@cambium/agentfs";
import { backingOf, childrenOf, isFinal, requireBacking, requireChild, resultOf } from "@cambium/agentfs/plans";
import { CambiumError } from "@cambium/protocol";
import { EXIT_CODES } from "../../exit.ts";
import { parse } from "../tree/arguments.ts";
import { printLines, treeHere } from "../tree/here.ts";

const OPTIONS = { session: { type: "string" } } as const;

/** child, status, agent, session, parent_session, model, life, the agent's status, pid */
export function children(args: string[]): number {
  const { values, positionals } = parse(args, "Usage: cambium agent children NAME [--session S]", [1, 1], OPTIONS);
  const [tree, [name = ""]] = [treeHere(), positionals];
  const all = namesIn(requireAgent(tree, name).sessions).filter((session) => isName(session) && session !== "index");
  return printLines(
    (values.session === undefined ? all : [values.session]).flatMap((parentSession) =>
      childrenOf(join(sessionDir(tree, name, parentSession), "context")).map((child) => {
        const { model, life, status = "missing", pid } = backingOf(tree, child.agent) ?? {};
        const columns = [child.name, child.status, child.agent, child.session, parentSession, model, life, status, pid];
        return columns.map((value) => value ?? "-").join("\t");
      }),
    ),
  );
}

/** As `waitpid` with WNOHANG: it never blocks, and ends as the child did. */
export function wait(args: string[]): number {
  const { values, positionals } = parse(args, "Usage: cambium agent wait NAME CHILD [--session S]", [2, 2], OPTIONS);
  const [tree, [name = "", childName = ""]] = [treeHere(), positionals];
  requireAgent(tree, name);
  const context = join(sessionDir(tree, name, values.session ?? currentSession(tree, name)), "context");
  const child = requireChild(context, childName);
  const { status, agent, session } = child;
  if (!isFinal(status))
    throw new CambiumError("failed", `${childName} is still ${status}. Ask again once it has a result.`);
  const { model, life } = requireBacking(tree, agent, childName);
  printLines([[childName, status, agent, session, model, life].join("\t")]);
  process.stdout.write(resultOf(child));
  return EXIT_CODES[status === "error" ? "failed" : status];
}
