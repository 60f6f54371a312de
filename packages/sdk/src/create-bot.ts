import type { Bot, BotOptions } from "./bot/index.ts";

/** Makes a bot, which runs from `start` to `stop`. Its code is loaded only now. */
export async function createBot(options?: BotOptions): Promise<Bot> {
  return (await import("./bot/index.ts")).createBot(options);
}
