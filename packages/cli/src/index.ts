export { printable } from "@cambium/protocol";
export { callTitle } from "./call-title.ts";
export { createJsonRenderer } from "./json-renderer.ts";
export { createPlainRenderer, type PlainOptions } from "./plain-renderer.ts";
export type { Output, Renderer } from "./renderer.ts";
export { sessionTable } from "./session-list.ts";
