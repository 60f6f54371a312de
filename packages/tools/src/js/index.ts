import { defineTool, type Feature, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { locate, readRoots } from "./packages/locate.ts";
import type { JsOptions } from "./settings.ts";
import { createWorkspaces, type Workspaces } from "./workspaces.ts";

export { type JsHost, type JsOptions, type JsSettings, jsSettings, type SavedVariables } from "./settings.ts";

/** `run_js`, `js_help` and the tools made from `skill_packages`. No code runs before a call has passed the gate. */
export async function createJavaScript(options: JsOptions): Promise<Feature> {
  const workspaces = createWorkspaces(options);
  const { tools, problems } =
    options.settings.skill_packages.length > 0
      ? await (await import("./packages/skill-tools.ts")).skillTools(options, workspaces)
      : { tools: [], problems: [] };
  return {
    tools: [runTool(options, workspaces), helpTool(options), ...tools],
    async beforeRequest({ session }) {
      for (const text of problems.splice(0)) session.emit({ type: "notice", level: "warning", text });
      await workspaces.introduce(session);
    },
    async afterTurn({ status }, session) {
      if (status !== "incomplete" || session.parent) return;
      options.variables?.onIncomplete(await workspaces.save(session).catch((error: Error) => error));
    },
    close: workspaces.close,
  };
}

function runTool({ settings }: JsOptions, workspaces: Workspaces): Tool {
  const listing = settings.workspace.enabled ? " (workspace() lists them)" : "";
  return defineTool({
    name: "run_js",
    description: `Run JavaScript or TypeScript in Node, with await and import. Shows output and the last expression. Variables persist${listing}.`,
    groups: ["code"],
    input: z.object({
      code: z.string(),
      timeout: z.number().positive().optional().describe("seconds"),
      fresh: z.boolean().optional().describe("use a throwaway process"),
    }),
    effects: ({ code, fresh }) => [workspaces.effectOf(code, fresh)],
    run: workspaces.run,
  });
}

function helpTool({ settings }: JsOptions): Tool {
  const { libpath } = settings.run_js_worker_options;
  return defineTool({
    name: "js_help",
    description: "Show an installed npm package's type signatures and README, or one export by name.",
    groups: ["code"],
    cap: { max_lines: 600, max_chars: 24_000 },
    input: z.object({ package: z.string().trim().min(1), name: z.string().optional() }),
    effects: (input, { state }) =>
      readRoots(locate(input.package, state.settings.cwd, libpath)).map((path) => ({ kind: "read", path })),
    run: async (input, { cwd, files }) =>
      (await import("./packages/help.ts")).help(locate(input.package, cwd, libpath), input.name, files),
  });
}
