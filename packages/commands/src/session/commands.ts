import type { Command, CommandContext, CommandResult, Effect } from "@cambium/protocol";
import type * as actions from "./actions.ts";
import type { CommandSurroundings } from "./surroundings.ts";

/** These show or change what belongs to the machine's owner, and not to whoever is in a room. */
const OPERATOR: readonly Effect[] = [{ kind: "consent", reason: "Only an operator can do that." }];

/** The commands that every door has for looking at a session and moving between them. */
export function sessionCommands(surroundings: CommandSurroundings): Command[] {
  const action =
    (name: keyof typeof actions) =>
    async (args: string, context: CommandContext): Promise<CommandResult> =>
      (await import("./actions.ts"))[name](args, context, surroundings);
  return [
    {
      name: "status",
      description: "Show the model, directory, approval mode, context use and cost.",
      immediate: true,
      run: action("showStatus"),
    },
    {
      name: "doctor",
      usage: "[CALL]",
      description: "Check the set-up and say how to fix it.\nWith a call, such as git push, say which rule decides it.",
      immediate: true,
      effects: () => OPERATOR,
      run: surroundings.doctor,
    },
    {
      name: "tools",
      usage: "[NAME]",
      description: "List the model's tools, or show one with its arguments.",
      immediate: true,
      run: action("showTools"),
    },
    {
      name: "config",
      usage: "[KEY | --all]",
      description: [
        "Show the settings in force and where each was set.",
        "  KEY    that key or block, with what it means",
        "  --all  the defaults too",
      ].join("\n"),
      immediate: true,
      effects: () => OPERATOR,
      run: action("showConfig"),
    },
    {
      name: "review",
      usage: "[REF] [-- FOCUS]",
      description:
        "Have the model review the changes against HEAD or another commit.\n  -- FOCUS  what to look at most",
      effects: () => [{ kind: "read", path: "." }],
      run: action("review"),
    },
    {
      name: "clear",
      aliases: ["new", "reset"],
      description:
        "Start a fresh conversation.\nIt takes over the session's key. The old one stays resumable by its id.",
      run: action("clear"),
    },
    {
      name: "sessions",
      usage: "[--all]",
      description: "List the latest conversations in this directory.\n  --all  in every directory",
      immediate: true,
      effects: () => OPERATOR,
      run: action("listSessions"),
    },
    {
      name: "session",
      description: "Show where this session is kept, its turns and the edits that /undo can revert.",
      immediate: true,
      run: action("showSession"),
    },
    {
      name: "switch",
      usage: "[SESSION]",
      description: "Move to another saved conversation, by its key, its id or the start of its id.",
      effects: () => OPERATOR,
      run: action("switchSession"),
    },
    {
      name: "dryrun",
      usage: "[on | off]",
      description: "Toggle dry run, in which calls are shown and none is run.",
      effects: () => OPERATOR,
      run: action("switchDryRun"),
    },
    {
      name: "cd",
      usage: "[DIRECTORY]",
      description: "Make another directory the project.\nAlone it returns to the one that Cambium was started in.",
      effects: (args) => [...OPERATOR, { kind: "read", path: unquoted(args) || surroundings.cwd }],
      run: (args, context) => action("changeDirectory")(unquoted(args) || surroundings.cwd, context),
    },
    {
      name: "pwd",
      description: "Show the project directory.",
      immediate: true,
      run: async (_args, { cwd }) => ({ text: cwd, data: { cwd } }),
    },
    {
      name: "last",
      usage: "[N | ID]",
      description: "Show a tool's whole output: the latest, the Nth latest, or one such as r12.",
      immediate: true,
      run: action("showOutput"),
    },
    { name: "outputs", description: "List the latest tool outputs.", immediate: true, run: action("listOutputs") },
  ];
}

/** A path that is dragged into a terminal comes in quotes, or with its spaces escaped. */
function unquoted(path: string): string {
  return /^(["'])(.*)\1$/s.exec(path)?.[2] ?? path.replaceAll("\\ ", " ");
}
