import { CambiumError, type CommandResult, type SessionContext } from "@cambium/protocol";
import { isDryRun, type SiteOptions, siteOf } from "../site.ts";
import { testSkill } from "./check.ts";
import { installSkill, removeSkill } from "./install.ts";
import type { Running } from "./program.ts";
import type { SkillRequest } from "./request.ts";
import { chatSkills, describeSkill, findChatSkill, switchSkill } from "./switches.ts";

export interface SkillActionContext extends Running {
  cwd: string;
  /** The chat that a switch is for. */
  session?: SessionContext;
}

/** What `/skill` and `cambium skill` do. */
export async function runSkillAction(
  options: SiteOptions,
  { action, target, force }: SkillRequest,
  context: SkillActionContext,
): Promise<CommandResult> {
  const { session, cwd } = context;
  const problems: string[] = [];
  const site = siteOf(options, cwd, (problem) => problems.push(problem));
  if (action === "install") return { text: [await installSkill(site, target, force, context), ...problems].join("\n") };
  if (action === "remove") return { text: removeSkill(site, target) };
  if (action === "test") return testSkill(site, target, context);
  if (action !== "list") {
    if (!session)
      throw new CambiumError(
        "config",
        `A switch belongs to a chat. Use: cambium --session KEY -p "/skill ${action} NAME"`,
      );
    if (isDryRun(options, session)) return { text: "Dry run: /skill was not run." };
    return { text: await switchSkill(site, session, action, findChatSkill(site, session, target)) };
  }
  const skills = chatSkills(site, session);
  const lines =
    skills.length > 0 ? skills.map(describeSkill) : ["No skills. Install one, or put NAME/SKILL.md in .agents/skills."];
  const data = skills.map(({ id, name, description, path, state, unavailable = null }) => ({
    id,
    name,
    description,
    path,
    state,
    unavailable,
  }));
  return { text: [...lines, ...problems].join("\n"), data: { skills: data, problems } };
}
