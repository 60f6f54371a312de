import {
  applyEdit,
  type Edit,
  type EntryBody,
  estimatePrompt,
  type SessionContext,
  type SessionState,
  validateEdit,
} from "@cambium/protocol";
import { tokensText } from "./wording.ts";

export type MeasuredEdit = Edit & { tokens: NonNullable<Edit["tokens"]> };

/** Checks an edit against the view and records what it does to the size of the prompt. */
export function measured(state: SessionState, parts: Omit<Edit, "type">): MeasuredEdit {
  const edit: Edit = { type: "edit", ...parts };
  validateEdit(state.messages, edit);
  const after = estimatePrompt({ ...state, messages: applyEdit(state.messages, edit) });
  return { ...edit, tokens: { before: estimatePrompt(state), after } };
}

export function report(what: string, { tokens }: MeasuredEdit): string {
  return `${what}: about ${tokensText(tokens.before)} → ${tokensText(tokens.after)} tokens.`;
}

/** Commits an edit that nobody typed, with whatever must share its fate, and tells whoever is watching. */
export async function commitEdit(
  session: SessionContext,
  edit: MeasuredEdit,
  what: string,
  alongside: readonly EntryBody[] = [],
): Promise<void> {
  await session.append([edit, ...alongside]);
  session.emit({ type: "notice", level: "info", text: report(what, edit) });
}
