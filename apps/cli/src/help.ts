import { FLAG_LIST } from "./flags.ts";
import { SUBCOMMANDS } from "./subcommands.ts";

export function help(): string {
  const row = (name: string, text: string): string => `  ${name.padEnd(24)}${text}`;
  return [
    "Cambium, an AI agent for real work in a repository.",
    "",
    "Usage:",
    row("cambium", "Talk to it in this directory."),
    row('cambium -p "TASK"', "Run one task and print the answer."),
    row("cambium COMMAND", "Run one of the commands below."),
    "",
    "Flags:",
    ...FLAG_LIST.map(([name, flag]) =>
      row(`${flag.short ? `-${flag.short}, ` : ""}--${name} ${flag.value ?? ""}`, flag.help),
    ),
    "",
    "Commands:",
    ...Object.entries(SUBCOMMANDS).map(([name, subcommand]) => row(name, subcommand.help)),
    "",
    "Exit codes: 0 done, 1 failed, 2 bad usage or configuration, 3 stopped at a limit, 130 interrupted.",
    "",
  ].join("\n");
}
