import { type BlobId, type Content, callsOf, type Label, type ReplyBlock, textOf } from "./content.ts";
import type { CallOutcome, EntryBody } from "./entry.ts";
import type { ModelRef } from "./provider.ts";

export interface UserMessage {
  role: "user";
  label: Label;
  /** A `note` is the runtime speaking, or the text that an edit left. */
  source: "human" | "note";
  content: readonly Content[];
  pinned?: boolean;
  /** What a note is for, so that the feature that wrote it can find it again. The model does not see it. */
  topic?: string;
}

export interface CallResult {
  outcome: CallOutcome;
  /** Starts with the call's label, so it is never empty. */
  content: readonly Content[];
  /** A string names a slot, in which only the newest result counts as pinned. */
  pinned?: boolean | string;
  /** The tool's own line about the result. */
  summary?: string;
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

type NoteFields = Pick<UserMessage, "label" | "pinned" | "topic"> & { text: string };

export function noteMessage({ label, text, pinned, topic }: NoteFields): UserMessage {
  const content: Content[] = [{ type: "text", text: `<note id="${label}">\n${text}\n</note>` }];
  return { role: "user", label, source: "note", content, ...(pinned && { pinned }), ...(topic && { topic }) };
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

/** An original text, under the label that recalls it. */
export interface Passage {
  label: Label;
  text: string;
  /** Holds the whole text, when `text` is only its head and tail. */
  full?: BlobId | undefined;
}

/** `r12` is what a call returned, and `r12.args` what it was given. */
export function argumentsLabel(call: Label): Label {
  return `${call}.args`;
}

/** The texts that an entry brought into the conversation. */
export function passagesOf(entry: EntryBody): Passage[] {
  switch (entry.type) {
    case "input":
      return [{ label: entry.label, text: textOf(entry.content) }];
    case "note":
      return [{ label: entry.label, text: entry.text }];
    case "reply":
      return [
        { label: entry.label, text: textOf(entry.blocks) },
        ...callsOf(entry.blocks).map((call) => ({
          label: argumentsLabel(call.label),
          text: JSON.stringify(call.arguments),
        })),
      ];
    case "result":
      return [{ label: entry.call, text: textOf(entry.content), full: entry.full }];
    case "edit":
      return entry.changes.flatMap(({ as }) => (as?.kind === "note" ? [{ label: as.label, text: as.text }] : []));
    default:
      return [];
  }
}
