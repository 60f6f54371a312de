import { join } from "node:path";
import { CambiumError, messageOf, type SessionContext, topOf } from "@cambium/protocol";
import * as z from "zod";
import { fileNameFor } from "../digest.ts";
import { save } from "../save.ts";
import type { Site } from "../site.ts";
import { discoverSkills } from "./discover.ts";
import { findSkill, type Skill } from "./skill.ts";

const FACT = "skill_switches";

export interface ChatSkill extends Skill {
  /** `listed`: the model sees its metadata. `on`: it has its whole text. */
  state: "listed" | "on" | "off";
}

export type Switch = "enable" | "disable" | "reset";

/** A chat outlasts its conversations, so its switches are a file. A session without a key keeps them as a fact. */
function fileOf({ dataDir }: Site, session: SessionContext): string | undefined {
  const { key } = topOf(session).info;
  return dataDir && key !== null ? join(dataDir, "skill-switches", `${fileNameFor(key)}.json`) : undefined;
}

function switchesOf(site: Site, session: SessionContext): Record<string, boolean> {
  const file = fileOf(site, session);
  try {
    const saved = file ? JSON.parse(site.reader.read(file, "user") ?? "null") : topOf(session).state.facts[FACT];
    return saved ? z.record(z.string(), z.boolean()).parse(saved) : {};
  } catch (error) {
    return site.reader.skip(file ?? FACT, messageOf(error)) ?? {};
  }
}

/** Every skill, as it stands in a session's chat. */
export function chatSkills(site: Site, session?: SessionContext): ChatSkill[] {
  const skills = discoverSkills(site);
  const switches = new Map(session && skills.length > 0 ? Object.entries(switchesOf(site, session)) : []);
  const { view } = site;
  return skills.map((skill) =>
    Object.assign(skill, {
      state: stateOf(skill, switches.get(skill.id)),
      seen: view && { path: view.show(skill.path), folder: view.show(skill.folder) },
    }),
  );
}

function stateOf({ unavailable, always, manual }: Skill, enabled: boolean | undefined): ChatSkill["state"] {
  if (unavailable) return "off";
  if (always || enabled) return "on";
  return manual || enabled === false ? "off" : "listed";
}

/** Resolves to what to tell whoever asked. */
export async function switchSkill(site: Site, session: SessionContext, action: Switch, skill: Skill): Promise<string> {
  const { id, always, unavailable } = skill;
  if (action === "enable" && unavailable)
    throw new CambiumError("failed", `${id} ${unavailable}, so it cannot be enabled.`);
  if (action === "disable" && always)
    throw new CambiumError(
      "failed",
      `${id} is always on. Only instruction_disabled in the configuration turns it off.`,
    );
  const { [id]: _, ...others } = switchesOf(site, session);
  const data = action === "reset" ? others : { ...others, [id]: action === "enable" };
  const file = fileOf(site, session);
  if (file) save(file, `${JSON.stringify(data, null, 2)}\n`);
  else await topOf(session).append([{ type: "fact", kind: FACT, data }]);
  return `${id} is ${{ enable: "enabled", disable: "disabled", reset: "back to its default" }[action]} in this chat.`;
}

export function findChatSkill(site: Site, session: SessionContext, wanted: string): ChatSkill {
  return findSkill(chatSkills(site, session), wanted);
}

export function describeSkill({ id, description, state, always, unavailable }: ChatSkill): string {
  const status = unavailable ?? { listed: "", on: always ? "always on" : "enabled", off: "disabled" }[state];
  return `${id}${status && ` (${status})`}: ${description}`;
}
