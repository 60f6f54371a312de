export { type ConsoleOptions, consoleChannel } from "./console.ts";
export { type DeadLetter, type DeadLetters, deadLettersOf } from "./queue/dead-letters.ts";
export { createDispatcher, type Dispatcher, type Queue, type QueueStats } from "./queue/dispatcher.ts";
export { dlqFeature, runDlq } from "./queue/dlq.ts";
export type { BotEvent, ChatSession, Direction, DispatchOptions, Venue, Verdict } from "./queue/ports.ts";
export { QUEUE_TABLES } from "./queue/schema.ts";
export { createSpend, type Spend, type Spent } from "./spend.ts";
