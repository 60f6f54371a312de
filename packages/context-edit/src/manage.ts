import {
  callsOf,
  type ModelInfo,
  ProviderError,
  type RequestMoment,
  type SessionContext,
  type SessionState,
  type Step,
  typedAt,
} from "@cambium/protocol";
import { type Gauge, gaugeOf, isResting, modelOf, triggerOf } from "./gauge.ts";
import type { ContextOptions } from "./options.ts";
import { canRecall, EDIT_TOOL, type Policy, PRESSURE_FACT, policyOf, SETTLED_FACT } from "./policy.ts";
import type { ContextSettings } from "./settings.ts";

const warned = new WeakSet<SessionContext>();

/** Fits the context to the next request. Below every threshold this only adds up cached sizes, and loads nothing. */
export async function manageContext(moment: RequestMoment, options: ContextOptions): Promise<void> {
  const { session, overflow } = moment;
  const { settings } = options;
  const policy = policyOf(session, settings);
  warnOnce(session, policy);
  const batch = unsettledBatch(session.state);
  if (batch) await (await import("./edit/batch.ts")).settleBatch(session, policy, batch, options);

  // A child that was not given the tool cannot manage its own window, whatever it has inherited.
  const editing = policy.enabled && session.state.tools.some(({ name }) => name === EDIT_TOOL);
  const model = await modelOf(session, overflow !== undefined);
  let seen = session.state.messages;
  let gauge = gaugeOf(session.state, model, settings);
  const current = (): Gauge => {
    if (seen !== session.state.messages) gauge = gaugeOf(session.state, model, settings);
    seen = session.state.messages;
    return gauge;
  };

  const cut = historyCut(session.state, settings);
  if (editing && policy.strategy === "clm") {
    const advice = typedAt(
      session.state.turn?.origin.door,
      "The clm strategy summarises nothing by itself: use /compact, /context drop or /clear.",
    );
    if (overflow) throw new ProviderError("overflow", `${overflow.message} ${advice}`, { cause: overflow });
  } else if (overflow || needsRoom(session.state, gauge, settings)) {
    await (await import("./make-room.ts")).makeRoom(moment, policy, model, options);
  } else if (cut !== undefined) {
    const { beforeCompaction } = options;
    await (await import("./summary/shorten.ts")).shorten(moment, { gauge, cut, beforeCompaction });
  } else await prune(moment, { ...policy, enabled: editing }, model, gauge, options);

  if (!editing || overflow) return;
  const pressed = current().percent >= settings.context_warn_pct;
  if (pressed === (session.state.facts[PRESSURE_FACT] === true)) return;
  if (pressed) await (await import("./edit/pruner.ts")).announcePressure(session, policy, gauge);
  else await session.append([{ type: "fact", kind: PRESSURE_FACT, data: false }]);
}

function warnOnce(session: SessionContext, { problem }: Policy): void {
  if (!problem || session.parent || warned.has(session)) return;
  warned.add(session);
  session.emit({ type: "notice", level: "warning", text: `Context editing is off. ${problem}` });
}

function unsettledBatch({ messages, facts }: SessionState): Step | undefined {
  const step = messages.findLast((message) => message.role === "assistant");
  if (!step || !callsOf(step.blocks).some(({ name }) => name === EDIT_TOOL)) return undefined;
  // An older reply becomes the last again when a person drops those after it.
  return Number(step.label.slice(1)) > Number(String(facts[SETTLED_FACT] ?? "m0").slice(1)) ? step : undefined;
}

/** A summary that could not get below the threshold, or that a person took back, is not made again at once. */
function needsRoom(state: SessionState, gauge: Gauge, settings: ContextSettings): boolean {
  if (!gauge.full) return false;
  if (gauge.percent >= 100 || !["summary", "undo"].includes(state.lastEdit?.reason ?? "")) return true;
  const threshold = Math.min((gauge.limit * settings.context_compact_pct) / 100, settings.context_compact_bytes / 4);
  return !isResting(state, threshold, gauge);
}

/** Where the messages that `history_max_messages` keeps begin, if a turn starts with too many. Notes do not count. */
function historyCut(state: SessionState, { history_max_messages: kept }: ContextSettings): number | undefined {
  if (kept === undefined || state.turn?.steps !== 0) return undefined;
  const places = state.messages.flatMap((message, place) =>
    message.role === "assistant" || message.source === "human" ? [place] : [],
  );
  return places.length > 2 * kept ? places.at(-kept) : undefined;
}

async function prune(
  { session, signal }: RequestMoment,
  policy: Policy,
  model: ModelInfo,
  gauge: Gauge,
  options: ContextOptions,
): Promise<void> {
  const trigger = triggerOf(policy.pruner, gauge);
  if (gauge.tokens < trigger || !canRecall(session.state)) return;
  const resting = isResting(session.state, trigger, gauge);
  if (policy.pruner.by === "model" && (policy.enabled || policy.pruner.model)) {
    if (!resting) await (await import("./edit/pruner.ts")).pruneByModel({ session, policy, trigger, signal, options });
    return;
  }
  if (resting) return;
  const { fold, liveCache } = await import("./fold/fold.ts");
  await fold(session, { trigger, retainTurns: policy.retain_turns, rates: liveCache(session.state, model) });
}
