export { type Streams, serveAcp } from "./agent.ts";
export type { Backend, Conversation, Opening, Status } from "./backend.ts";
