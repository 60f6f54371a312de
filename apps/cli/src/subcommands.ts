import { UsageError } from "./exit.ts";

interface Subcommand {
  help: string;
  /** What a shell offers as the next word. */
  words?: readonly string[];
  /** `run` takes the arguments after the subcommand's name and resolves to the exit code. */
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

export const SUBCOMMANDS: Record<string, Subcommand> = {
  demo: {
    help: "Watch a scripted model fix a failing test. Needs no key.",
    load: () => import("./subcommands/demo.ts"),
  },
  sessions: {
    help: "List, show, search, rename, delete or purge saved sessions.",
    words: ["list", "show", "search", "rename", "delete", "purge"],
    load: () => import("./subcommands/sessions.ts"),
  },
  export: {
    help: "Print a session as Markdown, one HTML page, ATIF or JSON lines.",
    words: ["--format", "--full"],
    load: () => import("./subcommands/export.ts"),
  },
  context: {
    help: "Print the instructions and memory for an agent, or Cambium's prompt.",
    words: ["prompt", "rules", "skills", "--agent"],
    load: () => import("./subcommands/context.ts"),
  },
  skill: {
    help: "List, install, remove or test skills.",
    words: ["list", "install", "remove", "test"],
    load: () => import("./subcommands/skill.ts"),
  },
  models: { help: "List the models, with their windows and prices.", load: () => import("./subcommands/models.ts") },
  auth: {
    help: "Store, remove or inspect the credentials of providers.",
    words: ["login", "logout", "status", "methods"],
    load: () => import("./subcommands/auth.ts"),
  },
  provider: {
    help: "List and install provider presets, or show a model's route.",
    words: ["preset", "route", "auth"],
    load: () => import("./subcommands/provider.ts"),
  },
  trace: {
    help: "See what a session did: timeline, prompt, system, tools, usage or errors.",
    words: ["timeline", "prompt", "system", "tools", "usage", "errors"],
    load: () => import("./subcommands/trace.ts"),
  },
  audit: {
    help: "Verify, pin or expire what the audit holds.",
    words: ["verify", "pin", "expire"],
    load: () => import("./subcommands/audit.ts"),
  },
  jobs: {
    help: "List, show, await, cancel or resume delegated jobs, or answer their requests.",
    words: ["list", "show", "wait", "cancel", "review", "approve", "deny", "resume"],
    load: () => import("./subcommands/jobs.ts"),
  },
  bootstrap: {
    help: "Make the agent tree, or bring it up to date.",
    words: ["--check", "--dry-run"],
    load: () => import("./subcommands/tree/bootstrap.ts"),
  },
  ls: {
    help: "List the tree's models, agents, tools or files.",
    words: ["model", "agent", "tool", "home", "shared"],
    load: async () => ({ run: (await import("./subcommands/tree/browse.ts")).ls }),
  },
  cat: {
    help: "Print a file of the tree.",
    load: async () => ({ run: (await import("./subcommands/tree/browse.ts")).cat }),
  },
  set: { help: "Set a control file or a model alias.", load: () => import("./subcommands/tree/set.ts") },
  path: {
    help: "Print where the tree, or something in it, is.",
    words: ["home", "shared", "agent", "model", "tool", "session"],
    load: async () => ({ run: (await import("./subcommands/tree/browse.ts")).path }),
  },
  exec: { help: "Run a model or a tool of the tree once.", load: () => import("./subcommands/tree/exec.ts") },
  tsh: {
    help: "Find and run the tools on CTX_PATH.",
    words: ["--list", "which", "help"],
    load: () => import("./subcommands/tree/tsh.ts"),
  },
  schedule: {
    help: "Step through an agent's plan, or run it with jobs.",
    words: ["status", "advance", "claim", "result", "run"],
    load: () => import("./subcommands/schedule.ts"),
  },
  queue: {
    help: "Put, claim and finish work in a shared space.",
    words: ["put", "claim", "done", "fail", "recover", "list"],
    load: () => import("./subcommands/tree/queue.ts"),
  },
  agent: {
    help: "Create, start, inspect and talk to the agents of the tree.",
    words:
      "new apply start stop status ps env children wait send chat history output trajectory prompt watch attach".split(
        " ",
      ),
    load: () => import("./subcommands/agent.ts"),
  },
  send: { help: "Send a message to an agent of the tree.", load: () => import("./subcommands/send.ts") },
  trust: {
    help: "Review this project's configuration and let it take effect.",
    words: ["--yes", "--show", "--revoke"],
    load: () => import("./subcommands/trust.ts"),
  },
  serve: {
    help: "Offer Cambium's tools to an MCP client.",
    words: ["--port", "--tools", "--cwd"],
    load: () => import("./subcommands/serve.ts"),
  },
  acp: {
    help: "Work inside an editor, over the Agent Client Protocol.",
    load: () => import("./subcommands/acp.ts"),
  },
  doctor: {
    help: "Check the set-up and say how to fix it, or explain which rule decides a call.",
    words: ["explain"],
    load: () => import("./subcommands/doctor.ts"),
  },
  completion: {
    help: "Print the completion script for bash, zsh or fish.",
    words: ["bash", "zsh", "fish"],
    load: () => import("./subcommands/completion.ts"),
  },
  help: { help: "Print this help, or that of a command.", load: () => import("./subcommands/help.ts") },
};

export function findSubcommand(name: string): Subcommand {
  const subcommand = Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;
  if (subcommand) return subcommand;
  throw new UsageError(
    `Unknown command "${name}". To give a task, use: cambium -p "TASK". The commands are ${Object.keys(SUBCOMMANDS).join(", ")}.`,
  );
}
