import { CambiumError, defineTool, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { findRoom } from "../find-room.ts";
import { threadOf } from "../message.ts";
import { chatOf, keyOf, type Place, placeOfKey } from "../place.ts";
import { isAttached } from "../remote/bindings.ts";
import type { Rooms } from "../rooms.ts";

const QUESTION_CHARS = 4000;

const refusal = (why: string): Error => new CambiumError("failed", `Nothing was asked: ${why}.`);

async function destinationOf(rooms: Rooms, name: string, given: string | undefined): Promise<Place> {
  const { client } = rooms;
  const found = await findRoom(rooms, name);
  const [room, thread] = [client.firstRoom(found.room), given?.trim() || found.thread];
  if (!client.room(client.latestRoom(room))) throw refusal("the bot is not in that room");
  if (!thread) return { room };
  // A thread may have stayed behind in a room that was upgraded, and still have its conversation.
  if (await rooms.journal.find(keyOf({ room, thread }))) return { room, thread };
  const root = await rooms.lookUp(client.latestRoom(room), thread);
  if (!root) throw refusal(`that room has no event "${thread}". Give the id of the thread's root, or none`);
  return { room, thread: threadOf(root) ?? root.id };
}

export function askRoom(current: () => Rooms): Tool {
  return defineTool({
    name: "ask_room",
    description:
      "Ask a question about another room's conversation. Both rooms see it and the answer, which a note brings later. For operators only.",
    groups: ["chat"],
    input: z.object({
      room: z.string().describe("Its name, id or project directory"),
      question: z.string().max(QUESTION_CHARS).regex(/\S/, "must not be empty").meta({ pattern: undefined }),
      thread: z.string().optional().describe("The event id of a thread's root"),
    }),
    offered: ({ info }) => info.kind === "main" && placeOfKey(info.key) !== undefined,
    effects: () => [],
    async run({ room, question, thread }, context) {
      const rooms = current();
      const { key } = context.session.info;
      const place = await destinationOf(rooms, room, thread);
      if (keyOf(place) === key) throw refusal("that is this conversation");
      if ([place, placeOfKey(key)].some((each) => each && isAttached(rooms, { room: each.room })))
        throw refusal("a room that belongs to a terminal's session takes no part in consultations");
      const { id, reused } = await rooms.host.withSession(chatOf(place), (destination) =>
        rooms.consult(question, destination, context),
      );
      const state = reused ? "already asks that" : "is queued";
      return { text: `Job ${id} ${state}. Its answer is posted in both rooms without you.` };
    },
  });
}
