import { type Chat, isJsonObject, type Json, type JsonObject, type Outbound, type QueuedPost } from "@cambium/protocol";
import { failedAs } from "../client/failure.ts";
import { placeOf } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { contentsOf, editOf, type Style } from "./content.ts";

/** One row of the outbox. */
type Part = {
  content: JsonObject;
  /** The key of the post that it replaces, if that has been sent by then. */
  edits?: string;
  replyTo?: string;
};

export function partsOf(rooms: Rooms, { chat, key, revision, kind, text, replyTo, data }: Outbound): Json[] {
  const { room } = placeOf(chat);
  const given = (isJsonObject(data) ? data : {}) as Style;
  // Alone with a person, an answer should reach their phone. Anywhere else a bot may be listening.
  const loud = given.loud ?? (kind === "answer" && rooms.isTwosome(room));
  const style = { ...given, loud, editable: given.editable || Boolean(revision) };
  const shown = style.verbatim ? text : rooms.maskOf(room).text(text);
  return contentsOf(shown, style).map(
    (content, at): Part => ({
      content,
      ...(at === 0 && style.editable && { edits: key }),
      ...(at === 0 && replyTo?.startsWith("$") && { replyTo }),
    }),
  );
}

export async function deliver(rooms: Rooms, chat: Chat, post: QueuedPost, signal: AbortSignal): Promise<string> {
  const { client, host } = rooms;
  const { room, thread } = placeOf(chat);
  const { content, edits, replyTo } = post.content as Part;
  const options = { transactionId: post.id, attemptedAt: post.attemptedAt, signal };
  const send = (whole: JsonObject): Promise<string> =>
    client.send(client.latestRoom(room), "m.room.message", whole, options);
  const target = edits === undefined ? undefined : await host.receipt(chat, edits);
  const relation = relationOf(thread, replyTo);
  if (!target && !relation) return send(content);
  try {
    return await send(target ? editOf(content, target) : { ...content, ...(relation && { "m.relates_to": relation }) });
  } catch (error) {
    // What it relates to has stayed behind in a room that was upgraded.
    if (failedAs(error, "invalid") && client.latestRoom(room) !== room) return send(content);
    throw error;
  }
}

function relationOf(thread: string | undefined, replyTo: string | undefined): JsonObject | undefined {
  if (!thread) return replyTo ? { "m.in_reply_to": { event_id: replyTo } } : undefined;
  return { rel_type: "m.thread", event_id: thread, is_falling_back: true, "m.in_reply_to": { event_id: replyTo ?? thread } };
}
