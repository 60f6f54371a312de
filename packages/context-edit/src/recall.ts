import { defineTool } from "@cambium/protocol";
import * as z from "zod";

const input = z.object({
  id: z.string().optional(),
  query: z.string().optional(),
  offset: z.int().min(1).optional(),
  limit: z.int().min(1).optional(),
});

export type RecallInput = z.output<typeof input>;

export const recall = defineTool({
  name: "recall",
  description:
    "Get back anything cut or folded from this conversation, by id (r12, r12.args; paged by line) or by query words. Both: its matching lines.",
  groups: ["core"],
  input,
  cap: { max_lines: 2000, max_chars: 50_000 },
  effects: () => [],
  run: async (given, context) => (await import("./recall-run.ts")).runRecall(given, context),
});
