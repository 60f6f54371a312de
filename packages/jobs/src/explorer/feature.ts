import { defineTool, type Feature, isJsonObject, type ModelRef, type SessionContext } from "@cambium/protocol";
import * as z from "zod";
import type { AgentSettings } from "../agents/settings.ts";

/** `{ model?, provider? }`, appended by `/explorer`. It takes the place of the configured choice. */
export const EXPLORER = "explorer";

export interface ExplorerOptions {
  settings: Pick<AgentSettings, "explorer">;
  /** Completes a model's name from the session's own model. */
  select(wanted: Choice, current: ModelRef): Promise<ModelRef>;
}

export interface Choice {
  model: string;
  provider?: string | undefined;
}

export function explorerFeature({ settings, select }: ExplorerOptions): Feature {
  function choiceOf(session: SessionContext): Choice | undefined {
    if (session.parent) return choiceOf(session.parent);
    const fact = session.state.facts[EXPLORER];
    const { model, provider } = isJsonObject(fact) ? fact : settings.explorer;
    return model ? { model: String(model), provider: provider ? String(provider) : undefined } : undefined;
  }

  const explore = defineTool({
    name: "explore",
    description:
      "Hand a broad question about the code to a cheaper read-only model. Returns quotes checked against the files. Read a file yourself before you edit it.",
    input: z.object({ question: z.string(), paths: z.array(z.string()).optional().describe("Where to start") }),
    offered: (session) => choiceOf(session) !== undefined,
    // The quotes are checked within these bounds.
    effects: ({ paths = [] }) => [".", ...paths].map((path) => ({ kind: "read", path })),
    async run(input, context) {
      const choice = choiceOf(context.session);
      if (!choice) return { ok: false, text: "The explorer has been turned off." };
      const model = await select(choice, context.session.state.settings.model);
      return (await import("./explore.ts")).explore(input, model, context);
    },
  });

  return {
    tools: [explore],
    commands: [
      {
        name: "explorer",
        usage: "[MODEL [PROVIDER] | off]",
        description: "Choose the cheaper, read-only model behind the explore tool.",
        effects: (args) => (args === "" ? [] : [{ kind: "consent", reason: "Only an operator can choose a model." }]),
        run: async (args, { session }) =>
          (await import("./command.ts")).chooseExplorer(args, session, choiceOf(session), select),
      },
    ],
  };
}
