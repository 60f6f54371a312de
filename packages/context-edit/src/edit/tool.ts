import { defineTool, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { EDIT_TOOL, policyOf } from "../policy.ts";
import type { ContextSettings } from "../settings.ts";

export const editRequest = z.object({
  op: z.enum(["drop", "replace", "keep", "note", "list"]),
  ids: z.array(z.string()).optional(),
  text: z.string().optional(),
  lines: z.string().optional(),
});

export type EditRequest = z.output<typeof editRequest>;

export const editToolSpec = {
  name: EDIT_TOOL,
  description:
    'Shrink your context; recall still gets any original. ids: results (r3, r3-r9), your earlier prose (m2), notes (n1). drop: remove them. replace: put text in their place. keep: keep only lines ("4-9,20") of one result. note: set your one working note (facts, decisions, next actions) to text. list: show editable ids and sizes. Calls in one batch apply together after it, or not at all.',
  input: editRequest,
  effects: () => [],
};

export function editTool(settings: ContextSettings): Tool<EditRequest> {
  return defineTool({
    ...editToolSpec,
    cap: { max_lines: 200, max_chars: 20_000 },
    offered: (session) => policyOf(session, settings).enabled,
    run: async (request, { session }) => (await import("./batch.ts")).queueRequest(session, settings, request),
  });
}
