import { dlqFeature } from "@cambium/dispatch";
import { defineCommand, randomId } from "@cambium/protocol";
import type { BotPart } from "./part.ts";

const stop = defineCommand({
  name: "stop",
  aliases: ["cancel"],
  description: "End the running turn or command at once.",
  immediate: true,
  async run(_args, { session, origin }) {
    const running = session.state.turn?.origin;
    if (running && origin.role !== "admin" && (running.sender !== origin.sender || running.role === "admin"))
      return { ok: false, text: "Only an admin, or whoever started this turn, can stop it." };
    await session.journal.submit(session.info.id, { type: "cancel", key: randomId(), origin });
    return { text: running ? "Stopping." : "No turn is running." };
  },
});

export const queuePart: BotPart = ({ queue }) => ({ features: [dlqFeature(queue.deadLetters), { commands: [stop] }] });
