import type { BotPart } from "./part.ts";

/** A bot without a homeserver loads nothing of Matrix. */
export const matrixPart: BotPart = async (bot) =>
  bot.config.values.matrix.server ? (await import("./matrix/rooms.ts")).roomsPart(bot) : {};
