import { join } from "node:path";
import { type Command, type CommandResult, defineCommand, type Effect } from "@cambium/protocol";
import type { SiteOptions } from "../site.ts";
import type { SkillActionContext } from "./actions.ts";
import { gitSource, type SkillRequest, skillRequest } from "./request.ts";

export function skillCommand(options: SiteOptions): Command {
  return defineCommand({
    name: "skill",
    aliases: ["skills"],
    usage: "[list|install|remove|test|enable|disable|reset …]",
    description: [
      "List, install, test or switch skills.",
      "install PATH | GIT-URL[#FOLDER] [--force]",
      "remove NAME",
      "test PATH | NAME    checks it and runs its tests",
      "enable NAME         keeps its whole text loaded in this chat",
      "disable NAME        hides it from this chat; reset undoes either",
    ].join("\n"),
    effects: (args) => effectsOf(parse(args), options),
    run: (args, context) => manageSkills(options, parse(args), context),
  });
}

/** Carries out a request. Installing and testing are loaded only now. */
export async function manageSkills(
  options: SiteOptions,
  request: SkillRequest,
  context: SkillActionContext,
): Promise<CommandResult> {
  return (await import("./actions.ts")).runSkillAction(options, request, context);
}

/** The target is the rest of the line, so a path may hold spaces with or without quotes. */
function parse(args: string): SkillRequest {
  const line = args.replace(/(^|\s)--force(?=\s|$)/, "");
  const [, action, target = ""] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  return skillRequest(action, target.replace(/^(["'])(.*)\1$/, "$2"), line !== args);
}

function effectsOf({ action, target }: SkillRequest, { dataDir = "" }: SiteOptions): Effect[] {
  const operator: Effect = { kind: "consent", reason: "Only an operator can install, remove or test skills." };
  const store: Effect = { kind: "write", path: join(dataDir, "skills") };
  if (action === "test") return [operator, { kind: "code", language: "skill tests", source: target }];
  if (action === "remove") return [operator, store];
  if (action !== "install") return [];
  const url = gitSource(target)?.url.replaceAll("'", "'\\''");
  return [
    operator,
    store,
    url ? { kind: "command", command: `git clone -- '${url}'`, unsandboxed: true } : { kind: "read", path: target },
  ];
}
