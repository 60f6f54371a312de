import { CambiumError, type Command, type CommandContext, type CommandResolver, typedAt } from "@cambium/protocol";
import { helpFor, helpForAll } from "./help.ts";
import { isCommandName, parseCommandLine } from "./line.ts";
import { type CommandFolder, type Discovery, discoverCommands } from "./markdown/discover.ts";
import { nearest } from "./nearest.ts";

export interface Commands {
  resolve: CommandResolver;
  /** Every command by name, `/help` among them, and then the extra ones. */
  readonly list: readonly Command[];
  /** The Markdown files that did not become commands. */
  skipped(): Discovery["skipped"];
}

/** Completion asks for the list at each keystroke, and a file that has just been saved should still be found. */
const FRESH_MS = 1000;

/**
 * Throws when a name is taken twice or could not be typed. `folders` of Markdown files are read only when needed, as are
 * the `extra` commands, which yield a name to any other and may be too many for `/help` to list. It also leaves out
 * those that `lists` turns down.
 */
export function createCommands(
  commands: readonly Command[],
  folders: () => readonly CommandFolder[] = () => [],
  extra: () => readonly Command[] = () => [],
  lists: (command: Command, context: CommandContext) => boolean = () => true,
): Commands {
  const help: Command = {
    name: "help",
    aliases: ["?"],
    usage: "[name]",
    description: "List the commands, or explain one.",
    immediate: true,
    async run(args, context) {
      const shown = args
        ? [find(args.replace(/^[!/]/, "").toLowerCase())]
        : everything().list.filter((command) => lists(command, context));
      const result = args && shown[0] ? helpFor(shown[0]) : helpForAll(shown);
      const isCommand = (name: string): boolean => byName.has(name) || shown.some((each) => each.name === name);
      return { ...result, text: typedAt(context.origin.door, result.text, isCommand) };
    },
  };
  const sorted = (all: Command[]): Command[] => all.sort((a, b) => (a.name < b.name ? -1 : 1));
  const builtIn = sorted([help, ...commands]);
  const byName = indexByName(builtIn);
  let found: (Discovery & { list: Command[]; extras?: readonly Command[]; at: number }) | undefined;

  function everything(): NonNullable<typeof found> {
    if (found && performance.now() - found.at < FRESH_MS) return found;
    const discovery = discoverCommands(folders(), (name) => byName.has(name));
    found = { ...discovery, list: sorted([...builtIn, ...discovery.commands]), at: performance.now() };
    return found;
  }

  function extras(): readonly Command[] {
    const current = everything();
    current.extras ??= extra();
    return current.extras;
  }

  function find(name: string): Command {
    const command =
      byName.get(name) ??
      everything().commands.find((each) => each.name === name) ??
      extra().find((each) => each.name === name || each.aliases?.includes(name));
    if (command) return command;
    const { commands: written, skipped } = everything();
    const broken = skipped.find((each) => each.name === name);
    if (broken) throw new CambiumError("config", `${broken.file} cannot be a command: ${broken.problem}.`);
    const meant = nearest(name, [...byName.keys(), ...[...written, ...extras()].map((each) => each.name)]);
    const advice = meant ? `Did you mean /${meant}?` : "/help lists the commands.";
    throw new CambiumError("not_found", `There is no command /${name.slice(0, 60)}. ${advice}`);
  }

  return {
    get list() {
      const { list } = everything();
      const taken = new Set([...byName.keys(), ...list.map(({ name }) => name)]);
      return [...list, ...extras().filter(({ name }) => isCommandName(name) && !taken.has(name))];
    },
    skipped: () => everything().skipped,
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
