import type { Command, Feature } from "@cambium/protocol";
import { editTool } from "./edit/tool.ts";
import { manageContext } from "./manage.ts";
import type { ContextOptions } from "./options.ts";
import { recall } from "./recall.ts";

/** Belongs after any feature that changes the model, since it fits the context to that model's window. */
export function contextFeature(options: ContextOptions): Feature {
  return {
    tools: [recall, editTool(options.settings)],
    commands: commandsFor(options),
    beforeRequest: (moment) => manageContext(moment, options),
  };
}

function commandsFor(options: ContextOptions): Command[] {
  return [
    {
      name: "context",
      usage: "[all | pin ID… | unpin ID… | drop ID… | undo]",
      description: "Show what fills the window; pin or drop an entry, or undo the last edit or compaction.",
      immediate: true,
      run: async (args, scope) => (await import("./commands/context.ts")).context(args, scope, options),
    },
    {
      name: "compact",
      usage: "[FOCUS]",
      description: "Summarise all but the newest messages to free the window.",
      run: async (args, scope) => (await import("./commands/context.ts")).compact(args, scope, options),
    },
    {
      name: "context-edit",
      usage: "[on|off|status]",
      description: "Let the model edit its own context in this session.",
      run: async (args, scope) => (await import("./commands/modes.ts")).contextEdit(args, scope, options),
    },
    {
      name: "pruner",
      usage: "[low|moderate|extreme|off | rule | main | MODEL [PROVIDER]]",
      description: "Choose when old tool calls are folded, and whether a rule or a model decides which.",
      run: async (args, scope) => (await import("./commands/modes.ts")).pruner(args, scope, options),
    },
    {
      name: "search",
      usage: "WORDS",
      description: "Search all saved conversations.",
      immediate: true,
      run: async (args, scope) => (await import("./commands/search.ts")).search(args, scope),
    },
  ];
}
