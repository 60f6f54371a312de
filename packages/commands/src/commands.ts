import { CambiumError, type Command, type CommandResolver } from "@cambium/protocol";
import { helpFor, helpForAll } from "./help.ts";
import { isCommandName, parseCommandLine } from "./line.ts";
import { nearest } from "./nearest.ts";

export interface Commands {
  resolve: CommandResolver;
  /** Every command by name, `/help` among them. */
  list: readonly Command[];
}

/** Throws when a name or alias is taken twice, or could not be typed. */
export function createCommands(commands: readonly Command[]): Commands {
  const help: Command = {
    name: "help",
    aliases: ["?"],
    usage: "[name]",
    description: "List the commands, or explain one.",
    immediate: true,
    run: async (args) => (args ? helpFor(find(args.replace(/^\//, "").toLowerCase())) : helpForAll(list)),
  };
  const list = [help, ...commands].sort((a, b) => (a.name < b.name ? -1 : 1));
  const byName = indexByName(list);

  function find(name: string): Command {
    const command = byName.get(name);
    if (command) return command;
    const meant = nearest(name, [...byName.keys()]);
    const advice = meant ? `Did you mean /${meant}?` : "/help lists the commands.";
    throw new CambiumError("not_found", `There is no command /${name.slice(0, 60)}. ${advice}`);
  }

  return {
    list,
    resolve(line) {
      const parsed = parseCommandLine(line);
      if (!parsed) throw new CambiumError("config", "A command is a slash and a name, such as /help.");
      return { command: find(parsed.name), args: parsed.args };
    },
  };
}

function indexByName(commands: readonly Command[]): Map<string, Command> {
  const byName = new Map<string, Command>();
  for (const command of commands) {
    for (const name of [command.name, ...(command.aliases ?? [])]) {
      if (!isCommandName(name)) {
        throw new CambiumError("config", `"${name}" cannot name a command. Use letters, digits, "-", "_" and ":".`);
      }
      const holder = byName.get(name.toLowerCase());
      if (holder) {
        const claimants = `/${holder.name} and /${command.name}`;
        throw new CambiumError("config", `The name /${name} is claimed twice, by ${claimants}. Rename one of them.`);
      }
      byName.set(name.toLowerCase(), command);
    }
  }
  return byName;
}
