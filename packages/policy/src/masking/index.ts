export { maskEntries } from "./exported.ts";
export { maskFollowed, maskItem, maskSession } from "./followed.ts";
export type { MaskOptions } from "./known.ts";
export { createMask, MASKED, type Mask, type MaskStream } from "./mask.ts";
