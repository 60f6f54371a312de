import {
  estimatePrompt,
  hasCode,
  type ModelInfo,
  ProviderError,
  type RequestMoment,
  type SessionContext,
} from "@cambium/protocol";
import { commitEdit } from "./commit.ts";
import { fold } from "./fold/fold.ts";
import { type Gauge, GROWTH, gaugeOf, triggerOf } from "./gauge.ts";
import type { ContextOptions } from "./options.ts";
import { canRecall, type Policy } from "./policy.ts";
import { planClipping, planUnreadClipping } from "./summary/clip.ts";
import { planCompaction } from "./summary/compact.ts";

const CLIPPED = "Cut the newest results to fit the window";

/** The size of the prompt when a summary last failed, so that a model that cannot give one is not asked at every step. */
const failures = new WeakMap<SessionContext, number>();

/** For a window that is nearly full or has overflowed: folds, then summarises, then cuts results, as far as needed. */
export async function makeRoom(
  { session, signal, overflow }: RequestMoment,
  policy: Policy,
  model: ModelInfo,
  { settings, beforeCompaction }: ContextOptions,
): Promise<void> {
  const first = gaugeOf(session.state, model, settings);
  const before = estimatePrompt(session.state);
  // A refusal shows that the real limit is below this prompt, whatever the model table says.
  const limit = overflow ? Math.min(first.limit, before) : first.limit;
  // An edit forgets the provider's count, but its ratio to the estimate still holds.
  const scale = overflow ? 1 : first.tokens / before;
  const gauge = (): Gauge => ({ ...gaugeOf(session.state, model, settings), limit });
  const fill = (): number => (estimatePrompt(session.state) * scale) / limit;
  const hasRoom = (): boolean => !gauge().full && fill() < (settings.context_compact_pct / 100) * 0.8;

  if (policy.pruner.mode !== "off" && canRecall(session.state)) {
    const folded = await fold(session, { trigger: triggerOf(policy.pruner, first), retainTurns: policy.retain_turns });
    if (folded && hasRoom()) return;
  }
  const oversize = planUnreadClipping(session.state, first.limit / scale);
  if (oversize) {
    await commitEdit(session, oversize, CLIPPED);
    if (overflow ? hasRoom() : !gauge().full) return;
  }
  const failedAt = failures.get(session) ?? Number.NEGATIVE_INFINITY;
  if (!overflow && before < failedAt + Math.min(GROWTH, limit / 20)) return;
  try {
    // A small prompt may be refused for another reason, and must not be read in crumbs.
    const room = overflow ? Math.min(first.limit, Math.max(limit, 8000)) : limit;
    const edit = await planCompaction(session, { gauge: { ...gauge(), limit: room }, signal, beforeCompaction });
    if (edit) await commitEdit(session, edit, "Summarised the earlier conversation");
    failures.delete(session);
  } catch (error) {
    if (!hasCode(error, "provider")) throw error;
    if (overflow) throw new ProviderError("overflow", `${overflow.message} ${error.message}`, { cause: overflow });
    failures.set(session, before);
    session.emit({ type: "notice", level: "warning", text: error.message });
  }
  // A refused prompt is only known to be too large, not by how much, and there are few tries.
  const tooLarge = estimatePrompt(session.state) > (overflow ? limit * 0.75 : limit);
  const clipping = tooLarge && planClipping(session.state, limit / (overflow ? 4 : 2));
  if (clipping) await commitEdit(session, clipping, CLIPPED);
}
