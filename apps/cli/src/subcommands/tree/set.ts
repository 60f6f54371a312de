import { setValue } from "@cambium/agentfs/authoring";
import { parseRouteTable } from "@cambium/providers/routes";
import { UsageError } from "../../exit.ts";
import { readPipedInput } from "../../stdin.ts";
import { withHelp } from "./arguments.ts";
import { treeHere } from "./here.ts";

const USAGE = `Usage: cambium set PATH [VALUE]

Checks a value, from the argument or stdin, and replaces the file with it in one step:
  cambium set agent/coder.d/system.md "You are a careful Rust coding agent."
  cambium set model/main debug/echo
`;

/** A value may start with a dash, so only the first argument can be a flag. */
export function run(args: string[]): Promise<number> {
  return withHelp(USAGE, async () => {
    const [path, given, ...extra] = args;
    if (path === undefined || extra.length > 0) throw new UsageError(USAGE.trimEnd());
    const value = given ?? (await readPipedInput());
    if (given === undefined && value === "") throw new UsageError(`Give a value for ${path}. To empty it, give "".`);
    setValue(treeHere(), path, value, parseRouteTable);
    return 0;
  })(args.slice(0, 1));
}
