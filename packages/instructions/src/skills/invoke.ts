import { CambiumError, type Command } from "@cambium/protocol";
import { type SiteOptions, siteOf } from "../site.ts";
import { renderBody } from "./catalog.ts";
import { type ChatSkill, chatSkills } from "./switches.ts";

/** `/NAME ARGUMENTS` for each skill that `cwd` has. One whose name leads to another skill goes by its id. */
export function skillInvocations(options: SiteOptions, cwd: string): Command[] {
  const namesakes = Map.groupBy(chatSkills(siteOf(options, cwd)), ({ name }) => name.toLowerCase());
  return [...namesakes].flatMap(([name, skills]) =>
    skills.map((skill) => invocation(options, skill, named(skills, name) === skill ? name : skill.id.toLowerCase())),
  );
}

/** It sends the skill's text as the person's message. */
function invocation(options: SiteOptions, found: ChatSkill, name: string): Command {
  return {
    name,
    aliases: [found.id.toLowerCase()].filter((id) => id !== name),
    description: `${found.description}\nFrom ${found.path}`,
    takesText: true,
    skill: true,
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
