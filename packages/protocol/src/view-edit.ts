import { callsOf, type Label, type ReplyBlock, textOf } from "./content.ts";
import type { Change, Edit } from "./entry.ts";
import { CambiumError } from "./errors.ts";
import { type CallResult, labelled, type Message, noteMessage, type Step } from "./message.ts";

type Restore = NonNullable<Edit["restore"]>;

/** The one validator. An edit that passes leaves a view that every wire can carry; one that fails changes nothing. */
export function validateEdit(messages: readonly Message[], edit: Edit): void {
  if (edit.restore) validateRestore(messages, edit.restore, edit.changes);
  const places = placesOf(messages);
  const seen = new Set<Label>();
  for (const { targets, as } of edit.changes) {
    for (const target of targets) {
      const message = messages[places.get(target) ?? -1];
      if (!message) reject(`${target} is not in the context: it never existed or an earlier edit removed it`);
      if (seen.has(target)) reject(`${target} is named twice`);
      if (isRunning(message)) reject(`${target} belongs to calls that are still running`);
      seen.add(target);
    }
    if (as && as.text.trim() === "") reject("a replacement is empty");
    if (as?.kind !== "note" && targets.length === 0) reject("a change names nothing");
    if (as?.kind !== "note") continue;
    if (places.has(as.label) || seen.has(as.label)) reject(`the label ${as.label} is taken`);
    if (as.before !== undefined && !places.has(as.before)) reject(`${as.before} is not in the context`);
    seen.add(as.label);
  }
}

function validateRestore(messages: readonly Message[], restore: Restore, changes: readonly Change[]): void {
  if (changes.length > 0) reject("an edit that restores cannot also change");
  if (!Number.isInteger(restore.from) || restore.from < 0 || restore.from > messages.length) {
    reject(`the context has no place ${restore.from}`);
  }
  if (messages.slice(restore.from).some(isRunning)) reject("calls are still running");
  const labels = restored(messages, restore).flatMap(labelsIn);
  if (new Set(labels).size < labels.length) reject("it would put an entry into the context twice");
}

function isRunning(message: Message): boolean {
  return message.role === "assistant" && callsOf(message.blocks).some((call) => !message.results[call.label]);
}

function reject(problem: string): never {
  throw new CambiumError("invalid_edit", `The edit was rejected and nothing changed: ${problem}.`);
}

export function applyEdit(messages: readonly Message[], edit: Edit): readonly Message[] {
  if (edit.restore) return restored(messages, edit.restore);
  const places = placesOf(messages);
  const fates = new Map<Label, string | null>();
  const notesBefore = new Map<number, Message[]>();
  for (const change of edit.changes) {
    const { targets, as } = change;
    for (const target of targets) fates.set(target, as?.kind === "text" && target === targets[0] ? as.text : null);
    if (as?.kind !== "note") continue;
    const place = notePlace(change, as.before, places, messages);
    notesBefore.set(place, [...(notesBefore.get(place) ?? []), noteMessage(as)]);
  }

  const edited: Message[] = [];
  let prefixChanged = edit.dropThinking === true;
  let previous: Message | undefined;
  messages.forEach((message, index) => {
    const notes = notesBefore.get(index) ?? [];
    const rewritten = rewrite(message, fates);
    prefixChanged ||= notes.length > 0 || rewritten !== message;
    edited.push(...notes);
    const last = edited.at(-1);
    const undisturbed = previous === messages[index - 1] && rewritten === message;
    if (isProse(last) && isProse(rewritten) && !undisturbed) edited[edited.length - 1] = joined(last, rewritten);
    else if (rewritten) edited.push(prefixChanged ? withoutThinking(rewritten) : rewritten);
    previous = rewritten;
  });
  return [...edited, ...(notesBefore.get(messages.length) ?? [])];
}

function restored(messages: readonly Message[], restore: Restore): Message[] {
  return [...messages.slice(0, restore.from), ...restore.messages.map(withoutThinking)];
}

function isProse(message: Message | undefined): message is Step {
  return message?.role === "assistant" && !message.blocks.some((block) => block.type === "call");
}

/**
 * Replies that an edit leaves side by side become one. Apart, each would need a filler turn after it, and a model
 * that sees itself announce work and stop, over and over, starts to do so.
 */
function joined(first: Step, second: Step): Step {
  const text = [first, second].map(({ blocks }) => textOf(blocks)).filter((prose) => prose.trim() !== "");
  return { ...first, blocks: [{ type: "text", text: text.join("\n\n") }] };
}

/** A message's own label, then those of its calls. */
function labelsIn(message: Message): Label[] {
  return [message.label, ...(message.role === "user" ? [] : callsOf(message.blocks).map((call) => call.label))];
}

export function withoutThinking(message: Message): Message {
  if (message.role === "user" || !message.blocks.some((block) => block.type === "thinking")) return message;
  return { ...message, blocks: message.blocks.filter((block) => block.type !== "thinking") };
}

/** The index of the message that holds each label. */
function placesOf(messages: readonly Message[]): Map<Label, number> {
  return new Map(messages.flatMap((message, index) => labelsIn(message).map((label) => [label, index] as const)));
}

/** A note follows the last thing that it stands for, so that what is left of those steps still reads in order. */
function notePlace(
  { targets }: Change,
  before: Label | undefined,
  places: Map<Label, number>,
  messages: readonly Message[],
): number {
  if (before !== undefined) return places.get(before) ?? messages.length;
  if (targets.length === 0) return messages.length;
  return targets.reduce((last, target) => Math.max(last, places.get(target) ?? 0), 0) + 1;
}

/** `fates` maps a label to its new text, or to `null` when it is dropped. */
function rewrite(message: Message, fates: Map<Label, string | null>): Message | undefined {
  if (message.role === "assistant") return rewriteStep(message, fates);
  const text = fates.get(message.label);
  if (text === undefined) return message;
  if (text === null) return undefined;
  return message.source === "note"
    ? noteMessage({ ...message, text })
    : { ...message, content: [{ type: "text", text }] };
}

function rewriteStep(step: Step, fates: Map<Label, string | null>): Step | undefined {
  const prose = fates.get(step.label);
  if (prose === undefined && !callsOf(step.blocks).some((call) => fates.has(call.label))) return step;

  const kept = step.blocks.filter((block) =>
    block.type === "call" ? fates.get(block.label) !== null : prose === undefined,
  );
  const blocks: ReplyBlock[] = prose ? [{ type: "text", text: prose }, ...kept] : kept;
  if (!blocks.some((block) => block.type === "call" || (block.type === "text" && block.text.trim() !== ""))) {
    return undefined;
  }
  const results: Record<Label, CallResult> = {};
  for (const { label } of callsOf(blocks)) {
    const result = step.results[label];
    const text = fates.get(label);
    if (result) results[label] = text ? { ...result, content: labelled(label, [{ type: "text", text }]) } : result;
  }
  return { ...step, blocks, results };
}
