import { UsageError } from "../exit.ts";

interface Action {
  usage: string;
  help: string;
  /** Takes the arguments after the action's name and resolves to the exit code. */
  run(args: string[]): Promise<number>;
}

/** Each loads only its own module, so that looking at an agent does not pay for running one. */
const ACTIONS: Record<string, Action> = {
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
