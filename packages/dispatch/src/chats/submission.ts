import { callsOf, concludes, type Origin, type SessionContext, type Submission } from "@cambium/protocol";
import type { End } from "../queue/ports.ts";
import { keyOf, type Row } from "../queue/rows.ts";

const AGAIN =
  "[This message came earlier, and could not be answered then. Do not repeat what was already done for it.]";
/** A message that is older than this may mean something else by "now" or "today". */
const LATE_MS = 300_000;

/** What a row is submitted as. After a failure, its turn goes on from where it stood. */
export async function submissionOf(row: Row, origin: Origin, session: SessionContext): Promise<Submission> {
  const { inbound } = row;
  const about = { key: keyOf(row), origin };
  if (inbound.type === "note") return { type: "note", text: inbound.text, topic: inbound.topic, ...about };
  if (inbound.type === "cancel") return { type: "cancel", ...about };
  if (inbound.type === "answer") {
    const { question, decision, reason } = inbound;
    return { type: "answer", question, decision, reason, ...about };
  }
  const { standing, steps } = await progressOf(row, session);
  if (standing === "last") return { type: "message", content: [], resumes: true, steps, ...about };
  if (inbound.type === "command") return { type: "command", line: inbound.line, ...about };
  const { createdAt = row.at } = inbound;
  const late = !inbound.door && Date.now() - createdAt > LATE_MS;
  const preface = [
    ...(standing === "buried" ? [AGAIN] : []),
    ...(late ? [`[This message was written at ${new Date(createdAt).toISOString()}.]`] : []),
  ].map((line) => ({ type: "text" as const, text: `${line}\n\n` }));
  return { type: "message", content: [...preface, ...inbound.content], steps, ...about };
}

interface Progress {
  /** Whether the model has seen the message, and if so whether that is still what it would go on with. */
  standing: "unseen" | "last" | "buried";
  steps?: number;
}

async function progressOf({ id, round }: Row, session: SessionContext): Promise<Progress> {
  const progress: Progress = { standing: "unseen" };
  if (round === 0) return progress;
  let own = false;
  for await (const entry of session.history(["turn_start", "input", "reply"])) {
    if (entry.type === "turn_start") own = entry.origin.replyTo === id;
    else if (entry.type === "reply" && own && entry.stop !== "interrupted") progress.steps = (progress.steps ?? 0) + 1;
    else if (entry.type === "input" && own) progress.standing = "last";
    else if (entry.type === "input" && progress.standing === "last") progress.standing = "buried";
  }
  // A request cannot end on the model's own words, as it would after a reply that was cut short.
  const last = session.state.messages.at(-1);
  const spokeLast = last?.role === "assistant" && callsOf(last.blocks).length === 0;
  if (progress.standing === "last" && spokeLast) progress.standing = "buried";
  return progress;
}

/** The recorded end of an input, for when the queue has lost track of it, as after a restore. */
export async function endOf(key: string, session: SessionContext): Promise<End | undefined> {
  for await (const end of session.history(["turn_end", "command_end"])) if (concludes(end, key)) return end;
  return undefined;
}
