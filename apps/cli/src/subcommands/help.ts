import { help } from "../help.ts";
import { findSubcommand } from "../subcommands.ts";

export async function run([name = "help"]: string[]): Promise<number> {
  if (name !== "help" && !name.startsWith("-")) return (await findSubcommand(name).load()).run(["--help"]);
  process.stdout.write(help());
  return 0;
}
