import { join } from "node:path";
import { type CommandFolder, type Commands, createCommands, sessionCommands } from "@cambium/commands";
import { projectFolders } from "@cambium/config";
import { describeContextPolicy } from "@cambium/context-edit";
import { agentHomes } from "@cambium/instructions";
import { EXPLORER } from "@cambium/jobs/agents";
import { APPROVAL_MODE } from "@cambium/policy";
import type { Feature } from "@cambium/protocol";
import { pendingEdits } from "@cambium/tools/undo";
import { journalFile } from "../journal-file.ts";
import { checkMove } from "../moving.ts";
import type { Services } from "../services.ts";
import { auditDirOf } from "./audit.ts";
import { readsHome } from "./instructions.ts";
/** Every slash command: the features', those about the session itself, and the Markdown files'. */
export function commandsOf(services: Services, features: readonly Feature[]): Commands {
  const { cwd, config, policy, options } = services;
  const auditDir = config.values.audit.enabled ? auditDirOf(services) : undefined;
  const own = sessionCommands({
    cwd,
    journalFile: options.journal ? undefined : journalFile(services),
    auditFolder: (id) => auditDir && join(auditDir, id),
    dryRun: config.values.dry_run,
    // Clearing the conversation must not loosen a mode that was chosen in it.
    lastingFacts: [EXPLORER, APPROVAL_MODE],
    status(session, origin) {
      const { mode, planning } = policy.status(session, origin.door);
      return {
        "Approval mode": mode !== "deny" && options.goesByRole?.(session, origin) ? `by role (${origin.role})` : mode,
        "Plan mode": planning ? "on" : "off",
        "Context policy": describeContextPolicy(session, config.values),
      };
    },
    settings: async () => (await import("../shown-settings.ts")).shownSettings(services),
    pendingEdits,
    async changes(ref, context) {
      const { text } = await commands.resolve("/diff").command.run(ref, context);
      return /^(diff --git |Untracked:$)/m.test(text) ? text : undefined;
    },
    checkMove: options.checkMove ?? ((directory) => checkMove(services, directory)),
    async doctor(call, { session, cwd, origin }) {
      const { examine } = await import("../doctor/examine.ts");
      return examine({ services, commands, venue: { session, cwd, door: origin.door } }, call);
    },
  });
  const commands = createCommands(
    [...own, ...features.flatMap((feature) => feature.commands ?? [])],
    () => foldersOf(services),
    () => services.instructions.skillCommands(cwd),
    options.listsCommand,
  );
  return commands;
}

/** The user's come first, so that no repository can change what one of them does. */
function foldersOf({ dirs, cwd, env, options }: Services): CommandFolder[] {
  if (!dirs) return [];
  // A repository that merely holds a bot's workspace may be the user's home.
  const folders = options.guests ? [cwd] : projectFolders(cwd);
  const homes = !options.guests && readsHome({ dirs, env }) ? agentHomes(env) : undefined;
  const others = homes
    ? [join(homes.claude, "commands"), join(homes.codex, "prompts"), join(homes.cursor, "commands")]
    : [];
  const own = [join(dirs.config, "commands"), ...others];
  const inProject = folders.flatMap((folder) =>
    [".cambium", ".claude", ".cursor"].map((name) => join(folder, name, "commands")),
  );
  return [
    ...own.map((path) => ({ path })),
    ...inProject.filter((path) => !own.includes(path)).map((path) => ({ path, project: folders.at(-1) })),
  ];
}
