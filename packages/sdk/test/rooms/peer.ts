import { UNKNOWN_USAGE } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { BOT } from "./homeserver.ts";
import type { Post, Rig, Room } from "./rig.ts";

export const HELPER = "@helper:test";

export const RESULT = { state: "done", calls: 2, refused: 0, usage: UNKNOWN_USAGE, reviewDue: false };

/** The other bot's end of a room, spelt out so that the format cannot drift unseen. */
export function peerIn(rig: Rig, room: Room, sender = HELPER) {
  const heard = (kind: string, job = ""): Post[] =>
    room.posts().filter(({ body }) => body.startsWith(`[cambium-job v1 ${kind} ${job && `${job}]`}`));
  return {
    heard,
    hears: (kind: string, job: string, nth = 1) =>
      waitFor(() => heard(kind, job)[nth - 1], { what: `${kind} ${nth} of ${job}` }),
    say(kind: string, job: string, fields = {}, text = "", event = {}) {
      const body = `[cambium-job v1 ${kind} ${job}] ${BOT} ${JSON.stringify(fields)}\n${text}`;
      const content = { msgtype: "m.notice", body };
      return rig.homeserver.arrive({ roomId: room.id, sender, verified: true, content, ...event });
    },
    request(job: string, task: string, fields = {}, event = {}) {
      const usual = { root: job, hops: 1, review: false, expires: Date.now() + 120_000 };
      return this.say("request", job, { ...usual, ...fields }, task, event);
    },
  };
}
