export * from "./client.ts";
export type { Frame } from "./frames.ts";
export { checkPlacement, type Placement } from "./placement.ts";
export { connectTo, removeSocket, terminalSocket } from "./socket.ts";
