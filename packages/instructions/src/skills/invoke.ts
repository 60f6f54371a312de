import { CambiumError, type Command } from "@cambium/protocol";
import { type SiteOptions, siteOf } from "../site.ts";
import { renderBody } from "./catalog.ts";
import { type ChatSkill, chatSkills } from "./switches.ts";

/** `/NAME ARGUMENTS` for the skill of that name, if `cwd` has one. It sends the skill's text as the person's message. */
export function skillInvocation(options: SiteOptions, cwd: string, name: string): Command | undefined {
  const found = named(chatSkills(siteOf(options, cwd)), name);
  if (!found) return undefined;
  return {
    name,
    description: `${found.description}\nFrom ${found.path}`,
    takesText: true,
    async run(args, context) {
      const skill = named(chatSkills(siteOf(options, context.cwd), context.session), name);
      if (!skill) throw new CambiumError("not_found", `There is no skill "${name}" in ${context.cwd}.`);
      if (skill.unavailable || (skill.state === "off" && !skill.manual))
        throw new CambiumError("failed", `${skill.id} ${skill.unavailable ?? "is disabled in this chat"}.`);
      const text = renderBody(skill);
      const filled = text.replaceAll("$ARGUMENTS", () => args);
      return { text: "", prompt: `Follow this skill.\n\n${filled}\n\n${filled === text ? args : ""}`.trimEnd() };
    },
  };
}

/** As with Markdown commands, the user's own comes before a project's. */
function named(skills: readonly ChatSkill[], name: string): ChatSkill | undefined {
  const matches = skills.filter((skill) => [skill.name, skill.id].some((each) => each.toLowerCase() === name));
  return matches.find(({ id }) => !id.startsWith("project")) ?? matches[0];
}
