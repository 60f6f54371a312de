import {
  type AllowedCall,
  type CallBlock,
  type Decision,
  type Display,
  type Effect,
  type GateRequest,
  hasCode,
  messageOf,
  onlyReads,
  type Result,
  type Routed,
  type Tool,
  type ToolContext,
  type ToolOutput,
  unlessAborted,
} from "@cambium/protocol";
import { GRACE_MS } from "./abort.ts";
import { absoluteEffects, admit } from "./admission.ts";
import { capOf } from "./output-cap.ts";
import { plainResult, toolResult } from "./results.ts";
import type { Work } from "./runtime.ts";
import { openTurn } from "./turn.ts";

interface ParsedCall {
  call: CallBlock;
  tool: Tool;
  input: unknown;
  effects: readonly Effect[] | undefined;
}

/** Gives each pending call a result. Reads run together, as do calls to a concurrent tool; the rest run alone, in order. */
export async function runCalls(work: Work): Promise<void> {
  const together: Promise<void>[] = [];
  let lane: string | undefined;
  try {
    for (const call of openTurn(work).pending) {
      const parsed = await parse(work, call);
      if (typeof parsed === "string") {
        await work.log.append([plainResult(call, "error", parsed)]);
        continue;
      }
      const previous = lane;
      lane = parsed.tool.concurrent ? `tool ${parsed.tool.name}` : onlyReads(parsed.effects) ? "reads" : undefined;
      const alone = lane === undefined;
      if (alone || lane !== previous) await Promise.all(together);
      work.signal.throwIfAborted();
      const context = await start(work, parsed);
      if (!context) continue;
      const running = execute(work, parsed, context);
      together.push(running);
      if (alone) await running;
      // Its failure is raised below; until then it must not count as unhandled.
      else running.catch(() => undefined);
    }
    await Promise.all(together);
  } finally {
    await Promise.allSettled(together);
  }
}

/** The call ready to judge, or what to tell the model instead. */
async function parse(work: Work, asked: CallBlock): Promise<ParsedCall | string> {
  const { runtime, session, log, signal } = work;
  if (asked.invalid) return asked.invalid;
  const { tools } = session;
  const named = tools.find(({ name }) => name === asked.name);
  const routed = await route(named ? [named] : tools, asked, signal);
  if (typeof routed === "string") return routed;
  const tool = routed?.tool ?? named;
  const call = routed ? { ...asked, name: routed.tool.name, arguments: routed.arguments } : asked;
  if (!tool) {
    const withdrawn = log.state.tools.some(({ name }) => name === call.name);
    const problem = withdrawn ? `The tool "${call.name}" has been turned off` : `Unknown tool "${call.name}"`;
    return `${problem}. Available tools: ${tools.map(({ name }) => name).join(", ") || "none"}.`;
  }
  try {
    let parsed = await tool.input.safeParseAsync(call.arguments);
    // Models trained on strict schemas send null for an optional argument that they mean to leave out.
    const given = Object.entries(call.arguments).filter(([, value]) => value !== null);
    if (!parsed.success) parsed = await tool.input.safeParseAsync(Object.fromEntries(given));
    if (!parsed.success) {
      const problems = parsed.error.issues.map(({ path, message }) =>
        path.length ? `${path.join(".")}: ${message}` : message,
      );
      return `Invalid arguments for ${call.name}, so it did not run. ${problems.join("; ")}`;
    }
    const effects = absoluteEffects(tool.effects?.(parsed.data, session), directoryOf(work), runtime.view);
    return { call, tool, input: parsed.data, effects };
  } catch (error) {
    return `Invalid arguments for ${call.name}, so it did not run. ${messageOf(error)}`;
  }
}

function directoryOf(work: Work): string {
  return work.runtime.directoryOf?.(work.session, openTurn(work).origin) ?? work.log.state.settings.cwd;
}

async function route(
  tools: readonly Tool[],
  call: CallBlock,
  signal: AbortSignal,
): Promise<Routed | string | undefined> {
  try {
    for (const tool of tools) {
      const routed = tool.route && (await unlessAborted(tool.route(call.name, call.arguments, signal), signal));
      if (routed) return routed;
    }
    return undefined;
  } catch (error) {
    signal.throwIfAborted();
    return messageOf(error);
  }
}

/** Takes a call through the gate and commits its start. Without a context to run in, it already has its result. */
async function start(work: Work, { call, tool, input, effects }: ParsedCall): Promise<ToolContext | undefined> {
  const { runtime, session, signal, log } = work;
  const { origin } = openTurn(work);
  const request: GateRequest = {
    name: call.name,
    call: call.label,
    arguments: call.arguments,
    effects,
    origin,
    session,
    signal,
  };
  const contextFor = ({ bounds }: Decision): ToolContext => {
    const scope = { session, call: call.label, cwd: directoryOf(work), view: runtime.view, origin, signal };
    return { ...scope, ...runtime.ports({ ...scope, bounds }), cap: capOf(tool, runtime.settings) };
  };
  // A call whose preview fails will most likely fail too, and its own error says why.
  const preview = async (decision: Decision): Promise<Display | undefined> =>
    tool.preview?.(input, contextFor(decision)).catch(() => undefined);

  const admission = await admit(work, call, request, preview);
  if ("outcome" in admission) {
    await log.append([admission]);
    return undefined;
  }
  signal.throwIfAborted();
  const context = contextFor(admission);
  await log.append([{ type: "call_start", call: call.label, allowedBy: admission.by }], { sync: !onlyReads(effects) });
  return context;
}

async function execute(work: Work, { call, tool, input, effects }: ParsedCall, context: ToolContext): Promise<void> {
  const allowed: AllowedCall = { call, effects, context };
  const run = (work.runtime.features ?? []).reduceRight<() => Promise<ToolOutput>>(
    (inner, feature) => (feature.aroundCall ? () => feature.aroundCall?.(allowed, inner) ?? inner() : inner),
    async () => {
      work.signal.throwIfAborted();
      return tool.run(input, context);
    },
  );
  let result: Result;
  try {
    const output = await unlessAborted(run(), work.signal, GRACE_MS);
    if (typeof output?.text !== "string") throw new TypeError(`The tool ${call.name} must return { text: string }.`);
    const failed = work.signal.aborted ? "interrupted" : "error";
    result = await toolResult(work, call, output.ok === false ? failed : "ok", output, context.cap);
  } catch (error) {
    if (hasCode(error, "journal")) throw error;
    result = work.signal.aborted
      ? plainResult(call, "interrupted", "Interrupted while it ran. It may have partly taken effect.")
      : await toolResult(work, call, "error", { text: messageOf(error) }, context.cap);
  }
  await work.log.append([result]);
}
