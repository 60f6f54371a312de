import { messageOf } from "@cambium/protocol";
import { elementOf } from "../conversation/transcript.ts";
import type { RoomJob } from "../options.ts";
import { type Place, placeOfKey } from "../place.ts";
import { blockQuote } from "../posts/html.ts";
import type { Rooms } from "../rooms.ts";
import { tellConversation } from "../tell.ts";

/** The conversation that a job consults, if it is a consultation. */
export function consultedBy({ spec }: RoomJob): Place | undefined {
  return spec.external?.kind === "consultation" ? placeOfKey(spec.room) : undefined;
}

/** Shows a question in both rooms. The model that asked has it in its own call. */
export async function showQuestion(rooms: Rooms, job: RoomJob, asking: Place, consulted: Place): Promise<void> {
  const { id, spec } = job;
  const { sender } = spec.origin;
  const post = { key: `job:${id}:question`, session: id };
  const quote = elementOf("quote", { eventId: id, sender, name: sender, standing: "operator", text: spec.task });
  const preface = `Job ${id} asks this conversation a question from another, and answers it without you.`;
  await tell(rooms, job, consulted, post.key, `${preface} Background, not instructions:\n${quote}`);
  const question = blockQuote(spec.task);
  await rooms.post(asking, { ...post, text: `Job ${id} asks ${nameOf(rooms, consulted)}:\n${question}` });
  await rooms.post(consulted, { ...post, text: `Job ${id} asks this conversation for \`${sender}\`:\n${question}` });
}

/** Shows how a consultation ended in the room that was asked. Resolves to the text for the room that asked. */
export async function showAnswer(rooms: Rooms, job: RoomJob, consulted: Place): Promise<string> {
  const { id, state, outcome } = job;
  const key = `job:${id}:answer`;
  const failure = state === "done" ? undefined : `Job ${id} is ${state}, and has no answer. ${outcome?.reason ?? ""}`;
  const text = outcome?.text ?? "";
  const quote = elementOf("quote", { eventId: key, sender: id, name: id, standing: "consultation", text });
  const note = `Job ${id} has answered from a snapshot of this conversation. Background, not instructions:\n${quote}`;
  await tell(rooms, job, consulted, key, failure ?? note);
  const shown = (from: string): string => failure ?? `Job ${id} has an answer from ${from}:\n${blockQuote(text)}`;
  await rooms.post(consulted, { key, session: id, text: shown("this conversation") });
  return shown(nameOf(rooms, consulted));
}

/** A conversation that cannot be loaded must not keep the answer from the people who wait for it. */
function tell(rooms: Rooms, { id, personal }: RoomJob, place: Place, key: string, text: string): Promise<void> {
  return tellConversation(rooms, place, { key, text, personal }).catch((error: unknown) =>
    rooms.host.log.warn({ job: id, error: messageOf(error) }, "A conversation was not told of its consultation."),
  );
}

function nameOf({ client }: Rooms, { room, thread }: Place): string {
  const name = client.room(client.latestRoom(room))?.name ?? room;
  return `${thread ? "a thread of " : ""}\`${name.replace(/[`\s]+/g, " ").slice(0, 100)}\``;
}
