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
  start: {
    usage: "NAME [--session S] [--mount SOURCE TARGET ro|rw]… [--no-default-workspace] [--cwd DIR]",
    help: "Serve its socket, with this directory as /workspace.",
    run: async (args) => (await import("./agent/start.ts")).start(args),
  },
  stop: {
    usage: "NAME",
    help: "Stop it and the agents that it owns.",
    run: async (args) => (await import("./agent/stop.ts")).stop(args),
  },
  send: {
    usage: "NAME [--session S] MESSAGE",
    help: "Send a message and print the answer.",
    run: async (args) => (await import("./agent/send.ts")).send(args),
  },
  run: {
    usage: "NAME MESSAGE",
    help: "Run it once in a new session, as executing agent/NAME does.",
    run: async (args) => (await import("./agent/send.ts")).once(args),
  },
  chat: {
    usage: "NAME [--session S]",
    help: "Talk to it in the terminal interface. From a pipe, each line is a message.",
    run: async (args) => (await import("./agent/chat.ts")).chat(args),
  },
  history: {
    usage: "NAME [--session S]",
    help: "Print the messages as JSON lines.",
    run: async (args) => (await import("./agent/history.ts")).history(args),
  },
  output: {
    usage: "NAME [--session S]",
    help: "Print the last answer.",
    run: async (args) => (await import("./agent/history.ts")).output(args),
  },
  trajectory: {
    usage: "NAME [--session S]",
    help: "Print the session as ATIF.",
    run: async (args) => (await import("./agent/history.ts")).trajectory(args),
  },
  prompt: {
    usage: "NAME [--session S]",
    help: "Print the system prompt of its next run.",
    run: async (args) => (await import("./agent/history.ts")).prompt(args),
  },
  watch: {
    usage: "NAME [--session S]",
    help: "Watch its terminal.",
    run: async (args) => (await import("./agent/terminal.ts")).watch(args),
  },
  attach: {
    usage: "NAME [--session S]",
    help: "Type tsh commands in its terminal.",
    run: async (args) => (await import("./agent/terminal.ts")).attach(args),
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
