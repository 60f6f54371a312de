import type { Content, Label, ReplyBlock } from "./content.ts";
import type { CallOutcome } from "./entry.ts";
import type { ModelRef } from "./provider.ts";

export interface UserMessage {
  role: "user";
  label: Label;
  /** A `note` is the runtime speaking, or the text that an edit left. */
  source: "human" | "note";
  content: readonly Content[];
  pinned?: boolean;
}

export interface CallResult {
  outcome: CallOutcome;
  /** Starts with the call's label, so it is never empty. */
  content: readonly Content[];
  pinned?: boolean;
}

/** A reply together with the results of its calls, so that nothing can come between a call and its result. */
export interface Step {
  role: "assistant";
  label: Label;
  model: ModelRef;
  blocks: readonly ReplyBlock[];
  results: Readonly<Record<Label, CallResult>>;
}

/** Immutable: a message that changes is a new object, so its encoding and size can be cached by identity. */
export type Message = UserMessage | Step;

export function noteMessage({ label, text, pinned }: { label: Label; text: string; pinned?: boolean }): UserMessage {
  const content: Content[] = [{ type: "text", text: `<note id="${label}">\n${text}\n</note>` }];
  return { role: "user", label, source: "note", content, ...(pinned && { pinned }) };
}

export function labelled(label: Label, content: readonly Content[]): Content[] {
  const [first, ...rest] = content;
  if (first?.type !== "text") return [{ type: "text", text: `[${label}]` }, ...content];
  return [{ type: "text", text: `[${label}] ${first.text.trim() === "" ? "(no output)" : first.text}` }, ...rest];
}

/** The result to send for a call. Every call has one, even if the journal never got it. */
export function resultOf(step: Step, call: Label): CallResult {
  const missing: Content[] = [{ type: "text", text: "No result was recorded for this call." }];
  return step.results[call] ?? { outcome: "unknown", content: labelled(call, missing) };
}
