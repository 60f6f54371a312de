import { resolve } from "node:path";
import { createHeartbeat, HEARTBEAT_DOOR, heartbeatTools, type Verdict } from "@cambium/dispatch";
import { callingChat } from "./calling-chat.ts";
import type { BotPart } from "./part.ts";

export const heartbeatPart: BotPart = (bot) => {
  const { db, log, queue, reaches } = bot;
  const settings = bot.config.values.heartbeat;
  const heartbeat = createHeartbeat({
    ...{ db, log, queue, settings, reaches },
    promptFile: resolve(bot.cwd, settings.prompt_path),
  });
  bot.figures.set("heartbeat", heartbeat.status);
  bot.on(({ type, chat }) => {
    if (type === "heard")
      heartbeat.meet(bot.channels.find(({ name }) => name === chat.channel)?.mainOf?.(chat) ?? chat);
  });
  return {
    features: [{ tools: heartbeatTools(heartbeat, callingChat(bot)) }],
    role: (chat, { door, sender }, role) => (door === HEARTBEAT_DOOR ? bot.roleOf(chat, sender) : role),
    review: (verdict) =>
      verdict.inbound?.door !== HEARTBEAT_DOOR ||
      heartbeat.admits(verdict.outbound.chat, verdict.inbound.id, replyOf(verdict)),
    start: heartbeat.start,
    drain: heartbeat.stop,
    stop: heartbeat.stop,
  };
};

/** A failure counts as a reply, so that a chat hears of an outage or a spent budget once and not at every interval. */
function replyOf({ end, outbound }: Verdict): { text: string; failed: boolean } {
  const done = end?.type === "turn_end" && end.status === "done";
  return { text: done ? end.text : outbound.text, failed: !done };
}
