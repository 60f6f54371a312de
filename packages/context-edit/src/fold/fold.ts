import { counted, type ModelInfo, modelKey, type SessionContext, type SessionState } from "@cambium/protocol";
import { commitEdit, measured } from "../commit.ts";
import { isCall } from "../items.ts";
import { type CacheRates, cacheRates, chooseFold, type FoldOptions, foldChanges } from "./plan.ts";

/** Resolves to whether anything was folded. */
export async function fold(session: SessionContext, options: FoldOptions): Promise<boolean> {
  const { state } = session;
  const chosen = chooseFold(state, options);
  if (chosen.length === 0) return false;
  const changes = foldChanges(state, chosen, () => session.nextLabel("n"));
  const what = `Folded ${counted(chosen.filter(isCall).length, "old call")}`;
  await commitEdit(session, measured(state, { reason: "fold", changes }), what);
  return true;
}

/** The rates of the provider's cache, or nothing once it has expired or belongs to another model. */
export function liveCache({ lastReply, messages, settings }: SessionState, model: ModelInfo): CacheRates | undefined {
  const expired = lastReply && model.cacheTtlMs !== undefined && Date.now() - lastReply.at > model.cacheTtlMs;
  const last = messages.findLast((message) => message.role === "assistant");
  const switched = last && modelKey(last.model) !== modelKey(settings.model);
  return expired || switched ? undefined : cacheRates(model.price);
}
