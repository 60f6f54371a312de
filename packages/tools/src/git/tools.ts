import { defineTool, type Effect, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { READ_CAP, SEARCH_CAP } from "../files/tools.ts";

const statusInput = z.object({ path: z.string().optional() });

const diffInput = statusInput.extend({
  ref: z.string().optional(),
  staged: z.boolean().optional(),
  stat: z.boolean().optional(),
});

const logInput = statusInput.extend({ ref: z.string().optional(), limit: z.int().min(1).optional() });

export type StatusInput = z.output<typeof statusInput>;
export type DiffInput = z.output<typeof diffInput>;
export type LogInput = z.output<typeof logInput>;

const effects = ({ path = "." }: StatusInput): Effect[] => [{ kind: "read", path }];

export const gitTools: readonly Tool[] = [
  defineTool({
    name: "git_status",
    description: "Show the branch and the changed and untracked files.",
    input: statusInput,
    groups: ["git"],
    cap: SEARCH_CAP,
    effects,
    run: async (input, context) => (await import("./status.ts")).status(input, context),
  }),
  defineTool({
    name: "git_diff",
    description: "Diff tracked files against ref (default HEAD), a range (a..b, a...b), or one commit (c^!).",
    input: diffInput,
    groups: ["git"],
    cap: READ_CAP,
    effects,
    run: async (input, context) => (await import("./diff.ts")).diff(input, context),
  }),
  defineTool({
    name: "git_log",
    description: "List commits, newest first.",
    input: logInput,
    groups: ["git"],
    cap: SEARCH_CAP,
    effects,
    run: async (input, context) => (await import("./log.ts")).log(input, context),
  }),
];
