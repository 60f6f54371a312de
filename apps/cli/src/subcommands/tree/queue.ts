import { openQueue } from "@cambium/agentfs/queue";
import { EXIT_CODES, UsageError } from "../../exit.ts";
import { readPipedBytes } from "../../stdin.ts";
import { parse, withHelp } from "./arguments.ts";
import { printLines, treeHere } from "./here.ts";

const USAGE = `Usage: cambium queue put SPACE [TEXT] [--name NAME]   Add an item, from TEXT or stdin
       cambium queue claim SPACE [--lease SECONDS]    Take the first and print its path; exit 1 if there is none
       cambium queue done|fail SPACE NAME [RESULT]
       cambium queue recover SPACE                    Make the items whose lease has run out pending again
       cambium queue list SPACE

Each step is a rename under shared/SPACE/queue/, which mv does as well. A lease lasts an hour by default.
`;

const ARGUMENTS: Record<string, [number, number]> = {
  put: [1, 2],
  claim: [1, 1],
  done: [2, 3],
  fail: [2, 3],
  recover: [1, 1],
  list: [1, 1],
};

export const run = withHelp(USAGE, async ([verb = "", ...args]) => {
  const range = Object.hasOwn(ARGUMENTS, verb) ? ARGUMENTS[verb] : undefined;
  if (!range) throw new UsageError(USAGE.trimEnd());
  const { values, positionals } = parse(args, USAGE, range, { name: { type: "string" }, lease: { type: "string" } });
  if ((values.name && verb !== "put") || (values.lease && verb !== "claim")) throw new UsageError(USAGE.trimEnd());
  const { lease = "3600" } = values;
  if (!/^\d{1,9}$/.test(lease)) throw new UsageError(`--lease takes whole seconds, not "${lease}".`);
  const [space = "", word, result] = positionals;
  const queue = openQueue(treeHere(), space);
  switch (verb) {
    case "put": {
      const content = word === undefined ? await readPipedBytes() : `${word}\n`;
      if (!content?.length) throw new UsageError("The item is empty. Give its text, or pipe it in.");
      return printLines([queue.put(content, values.name)]);
    }
    case "claim": {
      const path = queue.claim(Number(lease));
      if (path) return printLines([path]);
      process.stderr.write(`cambium: Nothing is pending in ${space}.\n`);
      return EXIT_CODES.failed;
    }
    case "recover":
      return printLines(queue.recover());
    case "list":
      return printLines(queue.list().map(({ name, state }) => `${name}\t${state}`));
    default:
      // What `claim` printed can be given back as it is.
      queue.finish(word?.replace(/^\/.*\/queue\/claimed\//, "") ?? "", verb === "done" ? "done" : "failed", result);
      return 0;
  }
});
