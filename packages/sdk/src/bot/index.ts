export { type DeadLetter, type DeadLetters, deadLettersOf, runDlq } from "@cambium/dispatch";
export { type Bot, createBot } from "./bot.ts";
export { type AppliedMigration, botDatabaseFile, lockBot, migrationHistory, openBotDatabase } from "./database.ts";
export { type BotOptions, type BotSurroundings, readBotSurroundings } from "./options.ts";
export type { BotPart, BotServices, Contribution, Profile } from "./part.ts";
