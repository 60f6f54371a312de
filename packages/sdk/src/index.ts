export type { Dirs } from "@cambium/config";
export { connectSession, type OwnedSession } from "@cambium/core";
export { type AgentContextOptions, agentContext } from "@cambium/instructions";
export { createMask, type Mask, maskFollowed, maskSession } from "@cambium/policy/masking";
export {
  type Attempt,
  CambiumError,
  type Channel,
  type ChannelHost,
  DeliveryError,
  defineCommand,
  defineTool,
  type ErrorCode,
  type Feature,
  type Inbound,
  type Journal,
  type Outbound,
  type Provider,
  ProviderError,
  type Question,
  type SessionEvent,
  type Tool,
  type Usage,
} from "@cambium/protocol";
export type { Bot, BotOptions, BotPart, BotServices } from "./bot/index.ts";
export { backendOf, type ChatOptions, chat } from "./chat.ts";
export { createBot } from "./create-bot.ts";
export { type EditorOptions, serveEditor } from "./editor.ts";
export { exportSession } from "./export.ts";
export type { HistoryMessage } from "./history.ts";
export { createHost, type Host, type OpenOptions } from "./host.ts";
export { maskOf } from "./masking.ts";
export type { Approval, SessionOptions, TurnInput, TurnOptions } from "./options.ts";
export { type ServeOptions, serveTools, type ToolService } from "./serve.ts";
export { type HostOptions, journalOf } from "./services.ts";
export { type AgentSession, createSession } from "./session.ts";
export type { Config, ConfigInput } from "./settings.ts";
export { readSurroundings, type Surroundings, type SurroundingsOptions } from "./surroundings.ts";
export type { Target } from "./target.ts";
export type { TurnResult } from "./turn.ts";
export { version } from "./version.ts";
