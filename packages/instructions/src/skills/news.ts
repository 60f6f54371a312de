import type { EntryBody, SessionContext } from "@cambium/protocol";
import { digestOf } from "../digest.ts";
import { inContext } from "../site.ts";
import { catalogBudget, renderSkills } from "./catalog.ts";
import type { ChatSkill } from "./switches.ts";

const SKILL_NOTES = "skill_notes";

/** What the model has been told of each skill, by id. `null` withdraws one. */
export type Signatures = Record<string, string | null>;
type SkillNote = { label: string; changes: Signatures };

export function signaturesOf(skills: readonly ChatSkill[]): Signatures {
  const usable = skills.filter(({ state }) => state !== "off");
  return Object.fromEntries(
    usable.map(({ id, state, body, description }) => [id, digestOf(state === "on" ? body() : description)]),
  );
}

function notesInContext(session: SessionContext): SkillNote[] {
  return ((session.state.facts[SKILL_NOTES] ?? []) as SkillNote[]).filter(({ label }) => inContext(session, label));
}

/** A new prompt says all that the notes did. Left pinned, they would pile up and could contradict it. */
export function retireSkillNotes(session: SessionContext): EntryBody[] {
  const targets = notesInContext(session).map(({ label }) => label);
  if (targets.length === 0) return [];
  return [
    { type: "edit", reason: "instructions", changes: [{ targets }] },
    { type: "fact", kind: SKILL_NOTES, data: [] },
  ];
}

/** Appends a note on how the skills differ from the prompt's, as far as no note in the context says so already. */
export async function announceSkills(
  session: SessionContext,
  skills: readonly ChatSkill[],
  inPrompt: Signatures,
): Promise<void> {
  const notes = notesInContext(session);
  const told: Signatures = Object.assign({}, inPrompt, ...notes.map(({ changes }) => changes));
  const now = signaturesOf(skills);
  const changed = skills.filter(({ id }) => Object.hasOwn(now, id) && now[id] !== told[id]);
  const gone = Object.keys(told).filter((id) => told[id] !== null && !Object.hasOwn(now, id));
  if (changed.length + gone.length === 0) return;

  const budget = catalogBudget((await session.describeModel()).window);
  const header = "New or changed skills. When one fits the task, load it first with skill_instructions:";
  const parts = [
    renderSkills(changed, budget, header).text,
    gone.length > 0 && `These skills no longer apply: ${gone.join(", ")}`,
  ];
  const changes = Object.fromEntries([...changed.map(({ id }) => id), ...gone].map((id) => [id, now[id] ?? null]));
  const label = session.nextLabel("n");
  await session.append([
    { type: "note", label, text: parts.filter(Boolean).join("\n\n"), pinned: true },
    { type: "fact", kind: SKILL_NOTES, data: [...notes, { label, changes }] },
  ]);
}
