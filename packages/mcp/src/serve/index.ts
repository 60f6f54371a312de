export { type Listener, listenOnPort, listenOnStdio } from "./listen.ts";
export { createRelay, type Relay } from "./relay.ts";
export type { Served } from "./tool-server.ts";
