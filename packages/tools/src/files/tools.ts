import { defineTool, type OutputCap, type Tool } from "@cambium/protocol";
import * as z from "zod";

export const READ_CAP: OutputCap = { max_lines: 2000, max_chars: 50_000 };
export const SEARCH_CAP: OutputCap = { max_lines: 300, max_chars: 20_000 };

const readInput = z.object({
  path: z.string(),
  offset: z.int().min(0).optional().describe("First line, from 1"),
  limit: z.int().min(1).optional(),
  column: z.int().optional().describe("For a cut line"),
});

const writeInput = z.object({ path: z.string(), content: z.string(), append: z.boolean().optional() });

const replacement = z.object({ old_text: z.string(), new_text: z.string(), all: z.boolean().optional() });
const replaceInput = z.object({
  path: z.string(),
  ...replacement.partial().shape,
  edits: z.array(replacement).optional(),
});

const listInput = z.object({
  path: z.string().optional(),
  glob: z.string().optional(),
  ignored: z.boolean().optional(),
});

const grepInput = z.object({
  pattern: z.string(),
  ...listInput.shape,
  ignore_case: z.boolean().optional(),
  context: z.int().min(0).optional().describe("Lines around a match"),
  names_only: z.boolean().optional(),
});

export type ReadInput = z.output<typeof readInput>;
export type WriteInput = z.output<typeof writeInput>;
export type ReplaceInput = z.output<typeof replaceInput>;
export type ListInput = z.output<typeof listInput>;
export type GrepInput = z.output<typeof grepInput>;

export const fileTools: readonly Tool[] = [
  defineTool({
    name: "read_file",
    description: "Read a page of a text file as numbered lines, or view an image.",
    input: readInput,
    groups: ["core", "file"],
    cap: READ_CAP,
    effects: ({ path }) => [{ kind: "read", path }],
    run: async (input, context) => (await import("./read.ts")).read(input, context),
  }),
  defineTool({
    name: "write_file",
    description: "Create a file and its directories, replace all its content, or append.",
    input: writeInput,
    groups: ["core", "file"],
    effects: ({ path }) => [{ kind: "write", path }],
    preview: async (input, context) => (await (await import("./edit.ts")).write(input, context, true)).display ?? {},
    run: async (input, context) => (await import("./edit.ts")).write(input, context),
  }),
  defineTool({
    name: "replace_in_file",
    description:
      "Replace old_text (exact, without line numbers; unique unless all) with new_text. " +
      "Or give several edits: applied in order, all or none.",
    input: replaceInput,
    groups: ["core", "file"],
    // A failed match quotes the file.
    cap: SEARCH_CAP,
    effects: ({ path }) => [{ kind: "write", path }],
    preview: async (input, context) => (await (await import("./edit.ts")).replace(input, context, true)).display ?? {},
    run: async (input, context) => (await import("./edit.ts")).replace(input, context),
  }),
  defineTool({
    name: "grep_files",
    description: "Search file contents by ripgrep regex. glob is like *.ts or src/**. ignored adds gitignored files.",
    input: grepInput,
    groups: ["core", "file"],
    cap: SEARCH_CAP,
    effects: ({ path = "." }) => [{ kind: "read", path }],
    run: async (input, context) => (await import("./grep.ts")).grep(input, context),
  }),
  defineTool({
    name: "list_files",
    description: "List files with size and date, or find them by glob at any depth. ignored adds gitignored files.",
    input: listInput,
    groups: ["file"],
    cap: SEARCH_CAP,
    effects: ({ path = "." }) => [{ kind: "read", path }],
    run: async (input, context) => (await import("./list.ts")).list(input, context),
  }),
];
