import type { SessionState } from "@cambium/protocol";
import type { Signatures } from "./skills/news.ts";

export const INSTRUCTION_FILES = "instruction_files";
export const PROMPT_RECORD = "instruction_prompt";

/** An element of the fact `instruction_files`. */
export type LoadedFile = {
  kind: "instructions" | "memory" | "skill" | "skills";
  path: string;
  tokens: number;
  /** Set for a file that came as a note, when the agent first worked in this folder. */
  folder?: string;
};

/** Where a text starts and ends in the system prompt. */
export type Span = [start: number, end: number];

/** How the system prompt was made. */
export type PromptRecord = {
  /** A digest of the prompt, and one of the files that it is good for. */
  system: string;
  basis: string;
  /** In milliseconds. A fork keeps it, and with it the provider's cache. */
  started: number;
  /** The calls and notes that show changes to memory which `basis` has and the prompt lacks. */
  shownBy: string[];
  skills: Signatures;
  spans: { rules: Span; skills: Span };
};

export function loadedFiles({ facts }: SessionState): LoadedFile[] {
  return (facts[INSTRUCTION_FILES] ?? []) as LoadedFile[];
}

export function promptRecord({ facts }: SessionState): PromptRecord | undefined {
  return facts[PROMPT_RECORD] as PromptRecord | undefined;
}

/** The merged rules and the skills' metadata, exactly as a session's prompt has them. */
export function snapshotOf(state: SessionState): { rules: string; skills: string } {
  const { rules = [0, 0], skills = [0, 0] } = promptRecord(state)?.spans ?? {};
  return { rules: state.system.slice(...rules), skills: state.system.slice(...skills) };
}
