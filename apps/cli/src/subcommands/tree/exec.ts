import { UsageError } from "../../exit.ts";
import { withHelp } from "./arguments.ts";

const USAGE = `Usage: cambium exec model/NAME [TEXT…]    Ask once. Without TEXT, or for a - in it, stdin is read.
       cambium exec model/NAME --status   Print ready or unconfigured
       cambium exec tool/NAME [ARG…]

This is what the executables in the tree's model/ and tool/ run.
`;

export function run([object = "", ...args]: string[]): Promise<number> {
  const [, kind, name = ""] = /^(model|tool)\/(.+)$/.exec(object) ?? [];
  return withHelp(USAGE, async () => {
    if (kind === "model") return (await import("./model.ts")).runModel(name, args);
    if (kind !== "tool") throw new UsageError(USAGE.trimEnd());
    const [{ runOwnTool }, { reported, shellOptions }] = await Promise.all([
      import("@cambium/agentfs/tsh"),
      import("./tsh.ts"),
    ]);
    return reported(() => runOwnTool(name, args, shellOptions()));
  })(kind ? args.slice(0, 1) : [object]);
}
