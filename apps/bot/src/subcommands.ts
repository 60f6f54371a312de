import { UsageError } from "@cambium/cli/process";

interface Subcommand {
  help: string;
  /** `run` takes the arguments after the subcommand's name and resolves to the exit code. */
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

const SUBCOMMANDS: Record<string, Subcommand> = {
  run: {
    help: "Start the bot; the default. With no channel configured it chats on the console.",
    load: () => import("./subcommands/run.ts"),
  },
  configure: {
    help: "Log in to Matrix and open a private room with the operators.",
    load: () => import("./subcommands/configure.ts"),
  },
  preflight: {
    help: "Check the configuration, provider, data, ports and MCP servers before a start.",
    load: () => import("./subcommands/preflight.ts"),
  },
  dlq: { help: "List or replay dead letters.", load: () => import("./subcommands/dlq.ts") },
  db: { help: "Back up everything that the bot keeps, or restore it.", load: () => import("./subcommands/db.ts") },
};

export function findSubcommand(name: string): Subcommand {
  const subcommand = Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;
  if (subcommand) return subcommand;
  throw new UsageError(`Unknown command "${name}". The commands are ${Object.keys(SUBCOMMANDS).join(", ")}.`);
}

export function help(): string {
  return `Usage: cambium-bot [COMMAND] [--config FILE]

Runs Cambium as a bot for Matrix, a webhook or the console.

Commands, each of which takes --help:
${Object.entries(SUBCOMMANDS)
  .map(([name, { help }]) => `  ${name.padEnd(15)}${help}\n`)
  .join("")}
Flags:
  --config FILE  Read this file in place of the user's configuration.
  --version      Print the version.
  --help         Print this.

The data is in $CAMBIUM_HOME, or else in ~/.local/share/cambium.
Exit codes: 0 done, 1 failed, 2 bad usage or configuration, 130 stopped before it had drained.
`;
}
