import { UsageError } from "../exit.ts";

interface Action {
  usage: string;
  help: string;
  /** Takes the arguments after the action's name and resolves to the exit code. */
  run(args: string[]): Promise<number>;
}

const SETTINGS = `[--from PROFILE] [--model MODEL] [--tool NAME]… [--shared SPACE:read|write]…
        [--mount SOURCE TARGET ro|rw]… [--label LABEL] [--parent AGENT] [--life owned|detached] [--cwd DIR]`;

/** Each loads only its own module, so that looking at an agent does not pay for running one. */
const ACTIONS: Record<string, Action> = {
  new: {
    usage: `[NAME] ${SETTINGS}`,
    help: "Make an agent from flags, a YAML or JSON profile, or an Eve project. One that exists is updated.",
    run: async (args) => (await import("./agent/author.ts")).create(args),
  },
  apply: {
    usage: `NAME ${SETTINGS}`,
    help: "Change what the profile and the flags state, and keep the rest.",
    run: async (args) => (await import("./agent/author.ts")).apply(args),
  },
  status: {
    usage: "NAME",
    help: "Print its status, then model, life, parent, children, pid, uid, gid, groups, root and cwd.",
    run: async (args) => (await import("./agent/inspect.ts")).status(args),
  },
  ps: {
    usage: "",
    help: "List the agents, each under its parent.",
    run: async (args) => (await import("./agent/inspect.ts")).ps(args),
  },
  children: {
    usage: "NAME [--session S]",
    help: "List its hand-offs: child, status, agent, session, parent_session, model, life, the agent's status, pid.",
    run: async (args) => (await import("./agent/children.ts")).children(args),
  },
  wait: {
    usage: "NAME CHILD [--session S]",
    help: "Print a child's outcome and result, or fail at once if it has none yet.",
    run: async (args) => (await import("./agent/children.ts")).wait(args),
  },
  env: {
    usage: "NAME",
    help: "Print the environment of its sandbox.",
    run: async (args) => (await import("./agent/inspect.ts")).env(args),
  },
};

function help(actions: [string, Action][]): string {
  return actions
    .map(([name, { usage, help }]) => `${`cambium agent ${name} ${usage}`.trimEnd()}\n    ${help}\n`)
    .join("");
}

export async function run([name = "--help", ...args]: string[]): Promise<number> {
  const asksForHelp = (word: string): boolean => word === "--help" || word === "-h";
  if (asksForHelp(name)) {
    process.stdout.write(`Usage:\n\n${help(Object.entries(ACTIONS))}`);
    return 0;
  }
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action)
    throw new UsageError(`"${name}" is not one of ${Object.keys(ACTIONS).join(", ")}. Run "cambium agent --help".`);
  if (!args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).some(asksForHelp)) return action.run(args);
  process.stdout.write(`Usage: ${help([[name, action]])}`);
  return 0;
}
