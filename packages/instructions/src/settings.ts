import { type SettingsOf, setting } from "@cambium/protocol";
import * as z from "zod";

export const DATA_ROOT = "cambium-data";
const RESERVED_ROOT = /^(cambium-data|workspace|(project|user)(-agents|-claude|-codex|-cursor)?)$/;

const rootName = z.string().regex(/^[\w][\w.-]*$/, "a root's name of letters, digits, dots and dashes");

/** A project may always leave a part out. Bringing back what the user left out needs trust. */
function part(what: string): z.ZodOptional<z.ZodNullable<z.ZodBoolean>> {
  return setting(z.boolean().nullable().optional(), {
    description: `\`false\` leaves ${what} out of the prompt.`,
    project: (wanted, current) => (wanted && current === false ? undefined : wanted),
  });
}

export const instructionSettings = {
  workspace_dir: setting(z.string().optional(), {
    description:
      "Holds SOUL.md, USER.md, IDENTITY.md, TOOLS.md, `memory/` and `skills/`. By default `workspace` in the data folder, or for the bot `workspaces/bot`.",
    paths: true,
  }),
  prompt_template: setting(z.string().optional(), {
    description: "How the system prompt is put together: text with `{{variables}}`, or the path of a file.",
    project: "free",
    textOrFile: true,
  }),
  context_files: setting(z.array(z.string()).default([]), {
    description: "More files to load into the system prompt, relative to the project.",
    project: "free",
  }),
  context_include_project: part("the project's AGENTS.md, CLAUDE.md and rule files"),
  context_include_global: part("`~/.claude/CLAUDE.md`, `~/.claude/rules` and `~/.codex/AGENTS.md`"),
  context_include_memory: part("the memories of Claude Code and Codex"),
  context_include_soul: part("SOUL.md"),
  context_include_user: part("USER.md"),
  context_include_memory_logs: setting(z.boolean().default(false), {
    description: "Puts the two latest daily logs in the prompt.",
  }),
  max_memory_lines: setting(z.int().min(0).default(100), {
    description: "The most lines that the prompt takes from each source of memory.",
  }),
  memory_flush_enabled: setting(z.boolean().default(true), {
    description: "Has the model save what should last to the daily log before a conversation is compacted.",
    project: (wanted) => (wanted ? undefined : wanted),
  }),
  skills_dir: setting(z.string().optional(), {
    description: "The workspace's skills. By default `skills` in `workspace_dir`.",
    paths: true,
  }),
  instruction_roots: setting(
    z
      .record(rootName, z.string())
      .refine((roots) => !Object.keys(roots).some((name) => RESERVED_ROOT.test(name)), {
        error: "names other than those of the built-in roots, such as project and cambium-data",
      })
      .default({}),
    { description: "More folders of skills, by the name that starts their ids.", paths: true },
  ),
  instruction_disabled: setting(z.array(z.string()).default([]), {
    description: "The ids of skills to leave out.",
    project: "free",
    merge: "add",
  }),
};

export type InstructionSettings = SettingsOf<typeof instructionSettings>;
