// The renderers need only its types. This is for its check of the version of Node.
import "@cambium/protocol";

export { callTitle } from "./call-title.ts";
export { createJsonRenderer } from "./json-renderer.ts";
export { createPlainRenderer, type PlainOptions } from "./plain-renderer.ts";
export { printable } from "./printable.ts";
export type { Output, Renderer } from "./renderer.ts";
export { sessionTable } from "./session-list.ts";
