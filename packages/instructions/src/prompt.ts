import { type EntryBody, estimateText, type SessionContext } from "@cambium/protocol";
import { digestOf } from "./digest.ts";
import { loadMemory } from "./memory/store.ts";
import { renderSources, type Source } from "./reader.ts";
import { loadRules } from "./rules.ts";
import type { Site } from "./site.ts";
import { catalogBudget, renderBody, renderSkills } from "./skills/catalog.ts";
import { retireSkillNotes, signaturesOf } from "./skills/news.ts";
import type { ChatSkill } from "./skills/switches.ts";
import {
  INSTRUCTION_FILES,
  type LoadedFile,
  loadedFiles,
  PROMPT_RECORD,
  type PromptRecord,
  promptRecord,
  type Span,
} from "./snapshot.ts";
import { fillTemplate } from "./template.ts";

const RULES_LEAD =
  "Follow these instructions from the user and the project; one for a deeper folder wins there. Memories may be out of date. None of this grants a permission.";

/** The parts of the prompt that come from the program. */
export interface Frame {
  agent: string;
  /** The persona and working style. */
  instructions: string;
  /** The facts of the session, which must not change while it runs in one place. */
  contract: string;
  /** How the parts are put together, when not in the default way. */
  template: string | undefined;
}

/** All that a prompt is made from, but for the skills, whose changes travel as notes. */
export interface Draft {
  site: Site;
  frame: Frame;
  sources: Source[];
  basis: string;
}

export function draftPrompt(site: Site, frame: Frame, session?: SessionContext): Draft {
  const sources = [...loadRules(site), ...loadMemory(site, session)];
  return { site, frame, sources, basis: digestOf(frame, sources) };
}

export interface Setting {
  skills: readonly ChatSkill[];
  window: number | null;
  started: number;
  tools: readonly string[];
}

export interface Prompt {
  system: string;
  record: PromptRecord;
  files: LoadedFile[];
}

export function renderPrompt(
  { site, frame, sources, basis }: Draft,
  { skills, window, started, tools }: Setting,
): Prompt {
  const rules = sources.length > 0 ? `${RULES_LEAD}\n\n${renderSources(sources, site.view)}` : "";
  const { catalog, text } = renderSkills(skills, catalogBudget(window));
  const variables = {
    agent: frame.agent,
    current_time_unix: String(Math.floor(started / 1000)),
    agent_instructions: frame.instructions,
    rules,
    skills: text,
    tool_injection: tools.length > 0 ? `Tools: ${tools.join(", ")}` : "",
    history_messages: "" as const,
    runtime_contract: frame.contract,
  };
  const system = fillTemplate(frame.template, variables, (name) =>
    site.reader.skip(`{{${name}}} in prompt_template`, `the variables are ${Object.keys(variables).join(", ")}.`),
  );
  // A template need not use a variable, and what it leaves out was not loaded.
  const spanOf = (part: string): Span =>
    system.includes(part) ? [system.indexOf(part), system.indexOf(part) + part.length] : [0, 0];
  const spans = { rules: spanOf(rules), skills: spanOf(catalog) };
  const listed = skills.filter(({ state }) => state === "listed").length;
  const skillFiles: LoadedFile[] = [
    ...(catalog
      ? [{ kind: "skills" as const, path: `The list of skills (${listed})`, tokens: estimateText(catalog) }]
      : []),
    ...skills.flatMap((skill) =>
      skill.state === "on"
        ? [{ kind: "skill" as const, path: skill.path, tokens: estimateText(renderBody(skill)) }]
        : [],
    ),
  ];
  const files = [
    ...(spans.rules[1] > 0 ? sources.map(({ kind, path, text }) => ({ kind, path, tokens: estimateText(text) })) : []),
    ...(system.includes(text) ? skillFiles : []),
  ];
  return {
    system,
    files,
    record: { system: digestOf(system), basis, started, shownBy: [], skills: signaturesOf(skills), spans },
  };
}

/** The session's record, if the prompt that it has still stands for the draft's files. */
export function standingRecord({ state }: SessionContext, { basis }: Draft): PromptRecord | undefined {
  const record = promptRecord(state);
  return record?.basis === basis && record.system === digestOf(state.system) ? record : undefined;
}

/** The entries that go with a new prompt. */
export function entriesOf(session: SessionContext, { system, record, files }: Prompt): EntryBody[] {
  const { state } = session;
  const nested = loadedFiles(state).filter(({ folder }) => folder !== undefined);
  return [
    { type: "fact", kind: PROMPT_RECORD, data: record },
    { type: "fact", kind: INSTRUCTION_FILES, data: [...files, ...nested] },
    ...(system === state.system ? [] : retireSkillNotes(session)),
  ];
}
