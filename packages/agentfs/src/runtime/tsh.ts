import {
  CambiumError,
  type Command,
  defineCommand,
  defineTool,
  type FileView,
  type JsonObject,
  type SessionContext,
  type Tool,
} from "@cambium/protocol";
import * as z from "zod";
import type { Lineage } from "../agents/lineage.ts";
import { splitWords } from "../shell/words.ts";
import { type Builtin, usageOf } from "../tools/builtin.ts";
import { type TreeTool, toolsOn } from "../tools/path.ts";
import { readText } from "../tree/files.ts";
import type { Tree } from "../tree/layout.ts";
import { EXECUTABLE, policyRefusal, TSH } from "./ceiling.ts";
import { executableTool } from "./executable.ts";

const USAGE = "--list, which TOOL, help TOOL, or TOOL [ARG…]";
const CAP = { max_lines: 2000, max_chars: 50_000 };

export interface ShellScope {
  tree: Tree;
  view: FileView;
  lineage(): Lineage;
  /** Tools that the runtime serves beside those on the path. */
  served: ReadonlyMap<string, Tool>;
}

type Reading = { answer: string } | { tool: TreeTool; args: string[] };

const toolFor = (tool: TreeTool, { served }: ShellScope): Tool => served.get(tool.name) ?? executableTool(tool);

/** The path is the agent's own, as its view has it. No `.tshrc` and no variable of the host is looked at. */
function read(line: string, { tree, view, lineage, served }: ShellScope): Reading {
  const agents = lineage();
  const [first = "help", ...args] = splitWords(line);
  const path = agents[0].path.flatMap((entry) => visible(view, entry));
  const tools: TreeTool[] = [
    ...toolsOn(tree, path).filter(({ name }) => !served.has(name)),
    ...[...served].map(([name, { description }]) => ({ name, description, file: "", builtin: undefined })),
  ];
  const refusal = ({ name, builtin }: TreeTool): string | undefined =>
    policyRefusal(agents, builtin?.native ?? EXECUTABLE + name);
  if (first === "--list" || first === "tools") {
    const lines = tools
      .filter((tool) => !refusal(tool))
      .map(({ name, description }) => `${name}\t${description.split("\n")[0]}`.trimEnd());
    return { answer: lines.join("\n") || "No tool on the path is allowed." };
  }
  const asks = first === "which" || first === "help";
  const name = asks ? args[0] : first;
  if (name === undefined) return { answer: `Usage: ${USAGE}` };
  const tool = tools.find((each) => each.name === name);
  if (!tool) throw new CambiumError("not_found", `${name} is not on CTX_PATH. "--list" shows the tools.`);
  const refused = !asks && served.has(name) && refusal(tool);
  // The gate is not asked about a call without effects.
  if (refused) throw new CambiumError("failed", refused);
  if (!asks) return { tool, args };
  if (served.has(name)) return { answer: `${name}\n${tool.description}` };
  if (first === "which") return { answer: view.show(tool.file) ?? name };
  const about = ["usage", "schema"].map((file) => readText(`${tool.file}.d/${file}`)?.trim());
  return { answer: [name, tool.description, ...about].filter(Boolean).join("\n") };
}

function visible(view: FileView, path: string): string[] {
  try {
    return [view.resolve(path)];
  } catch {
    return [];
  }
}

/** How a model finds and calls the executables on its path. Each call passes the gate under the executable's name. */
export function tshTool(scope: ShellScope): Tool {
  const input = z.object({ command: z.string(), stdin: z.string().optional() });
  return defineTool({
    name: TSH,
    description: `Find and run more tools. command is ${USAGE}, with quotes but no pipes or expansion.`,
    input,
    effects: () => [],
    async route(name, given) {
      const { data } = input.safeParse({ ...given, stdin: given.stdin ?? undefined });
      const reading = name === TSH && data ? read(data.command, scope) : undefined;
      if (!reading || "answer" in reading) return undefined;
      const { tool, args } = reading;
      if (tool.builtin)
        throw new CambiumError("failed", `${tool.name} is your tool ${tool.builtin.native}. Call that.`);
      return {
        tool: toolFor(tool, scope),
        arguments: { args, ...(data?.stdin !== undefined && { stdin: data.stdin }) },
      };
    },
    async run({ command }) {
      const reading = read(command, scope);
      return "answer" in reading
        ? { text: reading.answer }
        : { ok: false, text: "The path has just changed. Call it again." };
    },
  });
}

/** A line typed in the agent's terminal. */
export function tshCommand(scope: ShellScope): Command {
  function callOf(line: string, session: SessionContext): string | { tool: Tool; input: unknown } {
    const reading = read(line, scope);
    if ("answer" in reading) return reading.answer;
    const { builtin, name } = reading.tool;
    const refusal = policyRefusal(scope.lineage(), builtin?.native ?? EXECUTABLE + name);
    const tool = builtin ? session.tools.find((each) => each.name === builtin.native) : toolFor(reading.tool, scope);
    if (refusal || !tool) throw new CambiumError("failed", `${name} is refused: ${refusal ?? "it is turned off."}`);
    const { data } = tool.input.safeParse(builtin ? fieldsOf(builtin, reading.args) : { args: reading.args });
    if (data === undefined) throw new CambiumError("failed", `Usage: ${builtin ? usageOf(name, builtin) : USAGE}`);
    return { tool, input: data };
  }

  // What the gate has judged is what runs, even if the path changes in between.
  let judged: ReturnType<typeof callOf> = "";
  return defineCommand({
    name: TSH,
    usage: "LINE",
    description: "Run a tool as the agent",
    effects(line, session) {
      judged = callOf(line, session);
      return typeof judged === "string" ? [] : (judged.tool.effects?.(judged.input, session) ?? []);
    },
    async run(_line, context) {
      if (typeof judged === "string") return { text: judged };
      const { text, ok } = await judged.tool.run(judged.input, {
        ...context,
        call: context.session.nextLabel("r"),
        cap: CAP,
      });
      return { text: text.slice(0, CAP.max_chars).toWellFormed(), ok };
    },
  });
}

function fieldsOf({ native, fields }: Builtin, args: readonly string[]): JsonObject | undefined {
  const words = native === "bash" && args.length > 1 ? [args.join(" ")] : args;
  if (words.length > fields.length) return undefined;
  const names = fields.map((field) => field.replace("?", ""));
  return Object.fromEntries(
    words.map((word, at) => [names[at], /^(offset|limit)$/.test(names[at] ?? "") ? Number(word) : word]),
  );
}
