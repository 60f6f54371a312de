import { MATRIX } from "@cambium/matrix";
import type { Gate } from "@cambium/protocol";
import type { BotServices } from "../part.ts";

/** A normal chat has these. In a room they would read an operator's results, or plant words for an operator's turn. */
const SHARED_STATE = ["recall", "edit_context", "update_tasks", "memory"];

/** A room's guests share a session with its operators, and must not steer their work through it. */
export function confineGuests(bot: BotServices, gate: Gate): Gate {
  return {
    ...gate,
    async decide(request) {
      const { name, origin, session } = request;
      const decision = await gate.decide(request);
      const guest = origin.role !== "admin" && bot.venueOf(session)?.chat.channel === MATRIX;
      if (!guest || !SHARED_STATE.includes(name)) return decision;
      return { ...decision, verdict: "deny", by: "role", reason: `In a room, only an operator's turn has ${name}.` };
    },
  };
}
