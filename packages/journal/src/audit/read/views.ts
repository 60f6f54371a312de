import type { Mask } from "./format.ts";
import { prompt, system } from "./prompt.ts";
import type { Recorded } from "./recorded.ts";
import { errors, timeline } from "./timeline.ts";
import { tools } from "./tools.ts";
import { usage } from "./usage.ts";

/** Lines with credentials masked. `request` is a number, a role or a child's id, for the views of one request. */
export type View = (audit: Recorded, mask: Mask, request?: string) => string[];

export const VIEWS = { timeline, prompt, system, tools, usage, errors } satisfies Record<string, View>;
