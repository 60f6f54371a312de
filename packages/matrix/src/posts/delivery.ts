import {
  type Chat,
  DeliveryError,
  isJsonObject,
  type Json,
  type JsonObject,
  type Outbound,
  type QueuedPost,
} from "@cambium/protocol";
import { failedAs } from "../client/failure.ts";
import { type Place, placeOf } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { BOT_MARK, contentsOf, editOf, plainContentsOf, type Style } from "./content.ts";

/** An event's content as a row of the outbox holds it, with what can only be settled as it is sent. */
type Part = JsonObject & {
  /** The key of the post that it replaces, if that has been sent by then. */
  edits?: string;
  replyTo?: string;
  privateTo?: string;
};

export function partsOf(rooms: Rooms, outbound: Outbound): Json[] {
  const { chat, key, revision, kind, text, plain, replyTo, data } = outbound;
  const given = (isJsonObject(data) ? data : {}) as Style & Pick<Place, "privateTo">;
  // Alone with a person, an answer should reach their phone. Anywhere else a bot may be listening.
  const loud = given.loud ?? (kind === "answer" && rooms.isTwosome(placeOf(chat).room));
  const style = { ...given, loud, editable: given.editable || Boolean(revision) };
  return (plain ? plainContentsOf(text, style) : contentsOf(style.exact ?? text, style)).map(
    (content, at): Part => ({
      ...content,
      ...(given.privateTo && { privateTo: given.privateTo }),
      ...(at === 0 && Boolean(revision) && { edits: key }),
      ...(at === 0 && replyTo?.startsWith("$") && { replyTo }),
    }),
  );
}

export function destinationOf(chat: Chat, post: QueuedPost): Place {
  return { ...placeOf(chat), privateTo: (post.content as Part).privateTo };
}

export async function deliver(rooms: Rooms, chat: Chat, post: QueuedPost, signal: AbortSignal): Promise<string> {
  const { client, host } = rooms;
  const { room, thread } = placeOf(chat);
  const { edits, replyTo, privateTo: _, ...content } = post.content as Part;
  const options = { transactionId: post.id, attemptedAt: post.attemptedAt, signal };
  const send = (whole: JsonObject): Promise<string> =>
    client.send(client.latestRoom(room), "m.room.message", { ...whole, [BOT_MARK]: client.userId }, options);
  const target = edits === undefined ? undefined : await host.receipt(chat, edits);
  const relation = relationOf(thread, replyTo);
  try {
    return await send(target ? editOf(content, target) : { ...content, ...(relation && { "m.relates_to": relation }) });
  } catch (error) {
    // What it relates to has stayed behind in a room that was upgraded.
    if (failedAs(error, "invalid") && (target || relation) && client.latestRoom(room) !== room) return send(content);
    if (failedAs(error, "forbidden", "not_found", "too_large", "invalid"))
      throw new DeliveryError(error.message, { cause: error, permanent: true });
    throw error;
  }
}

function relationOf(thread: string | undefined, replyTo: string | undefined): JsonObject | undefined {
  if (!thread) return replyTo ? { "m.in_reply_to": { event_id: replyTo } } : undefined;
  return {
    rel_type: "m.thread",
    event_id: thread,
    is_falling_back: true,
    "m.in_reply_to": { event_id: replyTo ?? thread },
  };
}
