import { CambiumError, type Chat, type ToolContext } from "@cambium/protocol";
import type { BotServices } from "./part.ts";

/** Finds the chat that a tool was called in. */
export function callingChat({ venueOf }: BotServices): (context: Pick<ToolContext, "session">) => Chat {
  return ({ session }) => {
    const venue = venueOf(session);
    if (!venue) throw new CambiumError("failed", "This works only in a chat of the bot.");
    return venue.chat;
  };
}
