import {
  estimatePrompt,
  type Message,
  type ModelInfo,
  type ModelRef,
  promptTokens,
  type SessionContext,
  type SessionState,
} from "@cambium/protocol";
import { type ContextSettings, type PrunerSettings, TRIGGERS } from "./settings.ts";

/** When pruning leaves more than the trigger, the next waits for this much growth. */
export const GROWTH = 12_000;

const UNKNOWN_MODEL: ModelInfo = { window: null, maxInputTokens: null };
const described = new WeakMap<ModelRef, ModelInfo>();
const sizes = new WeakMap<Message, number>();

/** A session's prompt against what its model can take. */
export interface Gauge {
  tokens: number;
  /** In tokens: the model's limit, or else what `context_compact_bytes` comes to. */
  limit: number;
  /** From 0 to 100 and beyond. */
  percent: number;
  /** Past `context_compact_pct` or `context_compact_bytes`. */
  full: boolean;
}

/** A model that cannot be described, for want of a key, is reported by the request to it. */
export async function modelOf(session: SessionContext, afresh = false): Promise<ModelInfo> {
  const { model } = session.state.settings;
  const info = (!afresh && described.get(model)) || (await session.describeModel().catch(() => undefined));
  if (info) described.set(model, info);
  return info ?? UNKNOWN_MODEL;
}

export function gaugeOf(state: SessionState, model: ModelInfo, settings: ContextSettings): Gauge {
  const tokens = promptTokens(state);
  const window = model.maxInputTokens ?? model.window;
  const limit = window ?? settings.context_compact_bytes / 4;
  const percent = (tokens / limit) * 100;
  const bytes = state.messages.reduce((sum, message) => sum + bytesOf(message), 0);
  const full = bytes >= settings.context_compact_bytes || (window !== null && percent >= settings.context_compact_pct);
  return { tokens, limit, percent, full };
}

function bytesOf(message: Message): number {
  const size = sizes.get(message) ?? Buffer.byteLength(JSON.stringify(message));
  sizes.set(message, size);
  return size;
}

/** A small window would be summarised before a fixed trigger was ever reached. */
export function triggerOf({ mode }: PrunerSettings, { limit }: Pick<Gauge, "limit">): number {
  return mode === "off" ? TRIGGERS.off : Math.min(TRIGGERS[mode], limit / 2);
}

/** Whether the prompt is still about as large as the last edit had to leave it, or as a person wanted it back. */
export function isResting(state: SessionState, threshold: number, { limit }: Gauge): boolean {
  const { lastEdit } = state;
  if (!lastEdit || (lastEdit.tokens < threshold && lastEdit.reason !== "undo")) return false;
  return estimatePrompt(state) < lastEdit.tokens + Math.min(GROWTH, limit / 10);
}
