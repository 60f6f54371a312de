import { readdirSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  CambiumError,
  defineTool,
  hasCode,
  isWithin,
  messageOf,
  type SessionContext,
  type Tool,
  type ToolOutput,
} from "@cambium/protocol";
import * as z from "zod";
import { statOf } from "../paths.ts";
import { MAX_FILE_BYTES, readText } from "../reader.ts";
import type { Site, SiteOfSession } from "../site.ts";
import { renderBody } from "./catalog.ts";
import { findSkill, type Skill } from "./skill.ts";
import { type ChatSkill, chatSkills, describeSkill, findChatSkill, switchSkill } from "./switches.ts";

const MAX_LISTED = 40;

export interface SkillHost {
  siteOf: SiteOfSession;
  hasSkills(session: SessionContext): boolean;
  /** The model is told what changed before its next request. */
  onSwitched(session: SessionContext): void;
}

export function canLoadSkills(tools: readonly { name: string }[]): boolean {
  return tools.some(({ name }) => name === "skill_instructions");
}

export function skillTools({ siteOf, hasSkills, onSwitched }: SkillHost): Tool[] {
  const instructions = defineTool({
    name: "skill_instructions",
    description: "Load a skill's instructions, or with `resource` a file in its folder.",
    input: z.object({ id: z.string(), resource: z.string().optional() }),
    // Half of a procedure is worse than none.
    cap: { max_lines: 20_000, max_chars: MAX_FILE_BYTES + 8192 },
    offered: hasSkills,
    effects: () => [],
    async run({ id, resource }, { session }) {
      const site = siteOf(session);
      const skill = usableSkill(chatSkills(site, session), id);
      return resource ? readResource(site, skill, resource) : instructionsOf(skill);
    },
  });
  const skills = defineTool({
    name: "skills",
    description: "List the skills, or when asked to, enable (keep loaded) or disable one in this chat.",
    input: z.object({ action: z.enum(["list", "enable", "disable"]), id: z.string().optional() }),
    groups: ["chat"],
    offered: hasSkills,
    effects: () => [],
    async run({ action, id }, { session }) {
      const site = siteOf(session);
      if (action === "list") return { text: chatSkills(site, session).map(describeSkill).join("\n") };
      if (!id) throw new CambiumError("failed", `Give the id of the skill to ${action}.`);
      const skill = findChatSkill(site, session, id);
      if (skill.manual)
        throw new CambiumError("failed", `Only a person can switch ${skill.id}, with /skill ${action}.`);
      const text = await switchSkill(site, session, action, skill);
      onSwitched(session);
      return { text };
    },
  });
  return [instructions, skills];
}

/** An id that names nothing is taken for keywords, which is how the model finds skills that its prompt omits. */
function usableSkill(skills: readonly ChatSkill[], wanted: string): ChatSkill {
  const usable = skills.filter(({ state }) => state !== "off");
  const exact = skills.find(({ id }) => id === wanted);
  if (exact?.state === "off")
    throw new CambiumError("failed", `${wanted} ${exact.unavailable ?? "is disabled in this chat"}.`);
  try {
    return findSkill(usable, wanted);
  } catch (error) {
    const words = wanted.toLowerCase().split(/\s+/);
    const matches = usable
      .map(describeSkill)
      .filter((line) => words.every((word) => line.toLowerCase().includes(word)));
    if (matches.length === 0 || !hasCode(error, "not_found")) throw error;
    throw new CambiumError(
      "not_found",
      `"${wanted}" is no skill's id. These match:\n${matches.slice(0, MAX_LISTED).join("\n")}`,
    );
  }
}

function instructionsOf(skill: Skill): ToolOutput {
  const files = filesIn(skill.folder)
    .filter((name) => name !== "SKILL.md")
    .take(MAX_LISTED + 1)
    .toArray();
  const listed = files.length > MAX_LISTED ? [...files.slice(0, MAX_LISTED), "…"] : files;
  const resources = files.length > 0 ? `\nResources: ${listed.join(", ")}` : "";
  return {
    text: renderBody(skill) + resources,
    pinned: `skill ${skill.id}`,
    display: { summary: `Loaded ${skill.id}` },
  };
}

/** Relative paths, sorted, without hidden files and without following links. */
export function* filesIn(folder: string, prefix = ""): Generator<string> {
  for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true }).sort((a, b) =>
    a.name < b.name ? -1 : 1,
  )) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    if (entry.isDirectory()) yield* filesIn(folder, `${prefix}${entry.name}/`);
    else yield prefix + entry.name;
  }
}

function readResource({ withholds, cwd }: Site, { id, folder, tree }: Skill, resource: string): ToolOutput {
  const refuse = (why: string): CambiumError => new CambiumError("failed", `${resource} of ${id} was not read: ${why}`);
  const path = resolve(folder, resource);
  if (!isWithin(folder, path)) throw refuse("a resource is a relative path inside the skill's folder.");
  if (!statOf(path)) throw refuse("there is no such file.");
  const real = realpathSync(path);
  if (!isWithin(tree, real)) throw refuse(`it is a link that leaves ${tree}.`);
  if (real.slice(tree.length).includes("/.git/") || withholds?.(real, cwd))
    throw refuse("it is a credential, a personal file or in denied_paths.");
  try {
    const text = statOf(real)?.isDirectory() ? filesIn(real).take(1000).toArray().join("\n") : readText(real);
    return { text, display: { summary: `Read ${resource} of ${id}` } };
  } catch (error) {
    throw refuse(messageOf(error));
  }
}
