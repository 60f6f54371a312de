import { parseArgs } from "node:util";
import { UsageError } from "./exit.ts";

interface Flag {
  /** What the value is called in the help. A flag without one is a switch. */
  value?: string;
  short?: string;
  multiple?: true;
  /** The configuration key that it sets. */
  key?: string;
  help: string;
}

export const FLAGS = {
  prompt: { short: "p", value: "TEXT", help: "Run one task or slash command and exit. Piped input is appended." },
  output: { value: "text|json", help: "With --prompt or --list: plain text, or one JSON object a line." },
  session: { value: "KEY", help: "Create or resume the session with this key or id." },
  resume: { help: "Resume the latest session in this directory." },
  fork: { help: "With --session or --resume: continue in a copy." },
  attach: { help: "With --prompt: hand it to the process that has the session open, and follow." },
  list: { help: "List the saved sessions." },
  provider: { value: "NAME", help: "anthropic, openai, openai_compatible, ollama, google, openrouter…" },
  model: { value: "ID", help: "The model's id." },
  "base-url": { value: "URL", help: "The provider's endpoint." },
  tools: {
    value: "GROUPS",
    key: "tools",
    help: "Comma-separated: core, file, code, git, web, data, chat, all, none, or tool names.",
  },
  "approval-mode": { value: "MODE", key: "approval_mode", help: "ask, edits, review, sandbox, allow or deny." },
  plan: { help: "Only read until you approve a plan." },
  "dry-run": { key: "dry_run", help: "Show what each call would do and run none." },
  "context-edit": { key: "context_edit.enabled", help: "Let the model edit its own context." },
  "add-dir": { value: "DIR", multiple: true, help: "Count another directory as part of the project. Repeatable." },
  "max-turns": { value: "N", key: "max_turns", help: "Stop after this many model replies (120 with --prompt)." },
  "max-cost": { value: "USD", key: "max_cost", help: "Stop before the next request once this much is spent." },
  "max-total-tokens": { value: "N", key: "max_total_tokens", help: "The same, in tokens." },
  trace: { key: "trace", help: "Print each tool call, decision and result to stderr as a line of JSON." },
  config: { value: "FILE", help: "Read this file in place of the user's and the project's." },
  version: { short: "v", help: "Print the version." },
  help: { short: "h", help: "Print this help." },
} as const satisfies Record<string, Flag>;

type ValueOf<F> = F extends { multiple: true } ? string[] : F extends { value: string } ? string : boolean;
export type Flags = { [Name in keyof typeof FLAGS]?: ValueOf<(typeof FLAGS)[Name]> };

export const FLAG_LIST: [string, Flag][] = Object.entries(FLAGS);

export function parseFlags(args: string[]): Flags {
  const options = Object.fromEntries(
    FLAG_LIST.map(([name, { value, short, multiple = false }]) => [
      name,
      { type: value ? ("string" as const) : ("boolean" as const), multiple, ...(short && { short }) },
    ]),
  );
  // Strict parsing would reject a prompt that starts with a dash, such as a Markdown list.
  const { values, tokens } = parseArgs({ args, options, strict: false, tokens: true });
  for (const token of tokens) {
    if (token.kind === "positional")
      throw new UsageError(`Unexpected argument "${token.value}". Put a task in quotes after -p.`);
    if (token.kind !== "option") continue;
    const type = options[token.name]?.type;
    if (!type) throw new UsageError(`Unknown flag ${token.rawName}. Run "cambium --help" to see the flags.`);
    const missing = token.value === undefined || (!token.inlineValue && /^--?[a-z][a-z-]*$/.test(token.value));
    if (type === "string" && missing) throw new UsageError(`${token.rawName} needs a value.`);
    if (type === "boolean" && token.value !== undefined) throw new UsageError(`${token.rawName} takes no value.`);
  }
  return checked(values as Flags);
}

/** For a command line that cannot be parsed. */
export function asksForJson(args: string[]): boolean {
  return args.some((arg, at) => arg === "--output=json" || (arg === "--output" && args[at + 1] === "json"));
}

/** Reads the value of `--output`, and refuses any but its two. */
export function isJson(output = "text"): boolean {
  if (output === "text" || output === "json") return output === "json";
  throw new UsageError(`--output must be text or json, not "${output}".`);
}

function checked(flags: Flags): Flags {
  const { output, session, resume, fork, attach, prompt } = flags;
  isJson(output);
  if (session !== undefined && resume) throw new UsageError("Give --session or --resume, not both.");
  if ((fork || attach) && session === undefined && !resume)
    throw new UsageError(`--${fork ? "fork" : "attach"} needs --session or --resume.`);
  if (attach && (fork || prompt === undefined))
    throw new UsageError("--attach needs --prompt, and does not go with --fork.");
  if (attach && flags.trace)
    throw new UsageError("--trace does not go with --attach: the calls run in another process.");
  return flags;
}
