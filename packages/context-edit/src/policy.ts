import { isJsonObject, type JsonObject, type SessionContext, type SessionState } from "@cambium/protocol";
import { triggerOf } from "./gauge.ts";
import { recall } from "./recall.ts";
import type { ContextSettings, EditPolicy, PrunerSettings } from "./settings.ts";
import { vaultProblem } from "./vault-check.ts";
import { tokensText } from "./wording.ts";

export const EDIT_TOOL = "edit_context";

/** Facts that hold what a session has set for itself, over the settings of the same names. */
export const EDIT_FACT = "context_edit";
export const PRUNER_FACT = "pruner";
/** The label of the last reply whose edit requests have been dealt with. */
export const SETTLED_FACT = "context_edit_settled";
/** Whether the model has been told that the window is filling. */
export const PRESSURE_FACT = "context_pressure";

/** How one session's context is managed now. */
export interface Policy extends EditPolicy {
  pruner: PrunerSettings & { by: "rule" | "model" };
  /** Only the owner of a conversation has one. */
  vault: string | undefined;
  /** Why editing is off although it was asked for. */
  problem: string | undefined;
}

/** A fold is lossless only for a model that can recall. Before its first request a session has no tools at all. */
export function canRecall({ tools, messages }: SessionState): boolean {
  return messages.length === 0 || tools.some(({ name }) => name === recall.name);
}

export function factOf(state: SessionState, kind: string): JsonObject {
  const fact = state.facts[kind];
  return isJsonObject(fact) ? fact : {};
}

function chosen(session: SessionContext, kind: string): JsonObject {
  const { retain_turns: _, ...inherited } = session.parent ? chosen(session.parent, kind) : {};
  return { ...inherited, ...factOf(session.state, kind) };
}

export function policyOf(session: SessionContext, settings: ContextSettings): Policy {
  const owner = !session.parent && session.info.kind === "main";
  const own = chosen(session, EDIT_FACT);
  const edit: EditPolicy = { ...settings.context_edit, ...(!owner && { retain_turns: 0 }), ...own };
  const pruner: PrunerSettings = { ...settings.pruner, ...chosen(session, PRUNER_FACT) };
  const by = pruner.by ?? (pruner.model ? "model" : "rule");
  // A model that is asked to prune needs the tool, and may as well use it whenever a piece of work is done.
  const implied = by === "model" && pruner.mode !== "off" && !edit.enabled && own.enabled !== false;
  const wanted = edit.enabled || implied;
  const vault = owner ? settings.context_vault : undefined;
  const problem = wanted && vault !== undefined ? vaultProblem(settings, vault) : undefined;
  return {
    ...edit,
    ...(implied && { cadence: "always", strategy: "hybrid" }),
    enabled: wanted && problem === undefined,
    pruner: { ...pruner, by },
    vault,
    problem,
  };
}

/** What a session hands down to work that it starts: never its vault or its retained turns. */
export function inheritedEditPolicy(
  session: SessionContext,
  settings: ContextSettings,
): Omit<EditPolicy, "retain_turns"> {
  const { enabled, cadence, strategy } = policyOf(session, settings);
  return { enabled, cadence, strategy };
}

/** One line for a status report. `limit` is the most that a prompt may take, where that is known. */
export function describeContextPolicy(session: SessionContext, settings: ContextSettings, limit = Infinity): string {
  const { enabled, cadence, strategy, retain_turns, pruner, vault, problem } = policyOf(session, settings);
  const details = [cadence, strategy, ...(vault ? [`vault ${vault}`] : [])].join(", ");
  const editing = `Context editing is ${enabled ? `on (${details})` : "off"}.${problem ? ` ${problem}` : ""}`;
  const retained = retain_turns > 0 ? ` The last ${retain_turns} turns and the current one stay whole.` : "";
  if (enabled && strategy === "clm") return `${editing} Nothing is folded or summarised automatically.${retained}`;
  if (pruner.mode === "off") return `${editing} Folding is off.${retained}`;
  if (!canRecall(session.state)) return `${editing} Nothing is folded, since recall is not among the tools.${retained}`;
  const trigger = tokensText(Math.round(triggerOf(pruner, { limit })));
  const decider = pruner.by === "rule" ? "rule" : pruner.model || "the main model";
  return `${editing} Folding is ${pruner.mode}: past ${trigger} tokens, by ${decider}.${retained}`;
}
