/** A tool of the tree that is one of Cambium's own under another name, since providers reject dots. */
export interface Builtin {
  /** The name that a model calls it by. */
  native: string;
  /** The bit of `perm` that it needs. */
  family: "read" | "write" | "shell";
  description: string;
  /** The fields that its plain arguments fill, in order. Those with a `?` may be left out. */
  fields: readonly string[];
}

export const BUILTIN_TOOLS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    "fs.read": {
      native: "read_file",
      family: "read",
      description: "Read a file.",
      fields: ["path", "offset?", "limit?"],
    },
    "fs.list": { native: "list_files", family: "read", description: "List a directory.", fields: ["path?", "glob?"] },
    "fs.stat": {
      native: "stat_file",
      family: "read",
      description: "Show a file's type, size and time.",
      fields: ["path"],
    },
    "fs.grep": {
      native: "grep_files",
      family: "read",
      description: "Search files.",
      fields: ["pattern", "path?", "glob?"],
    },
    "fs.write": {
      native: "write_file",
      family: "write",
      description: "Create or replace a file.",
      fields: ["path", "content"],
    },
    "fs.replace": {
      native: "replace_in_file",
      family: "write",
      description: "Replace text in a file.",
      fields: ["path", "old_text", "new_text"],
    },
    "shell.exec": { native: "bash", family: "shell", description: "Run a shell command.", fields: ["command"] },
  }),
);

/** Granted in `policy` like a tool, but served only by a running agent. */
export const AGENT_UPDATE = "agent.update";

/** Served by a running agent too. `*` includes it. */
export const SCHEDULE = "schedule";

export function usageOf(name: string, { fields }: Builtin): string {
  return [name, ...fields.map((field) => field.toUpperCase().replace(/^(.*)\?$/, "[$1]"))].join(" ");
}
