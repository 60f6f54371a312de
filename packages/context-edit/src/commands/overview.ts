import {
  type CommandResult,
  contextFill,
  estimatePrompt,
  estimateText,
  isJsonObject,
  type SessionContext,
  type SessionState,
  typedAt,
} from "@cambium/protocol";
import { modelOf } from "../gauge.ts";
import { type Item, itemsOf, TOPICS, titleOf, tokensOf } from "../items.ts";
import { describeContextPolicy } from "../policy.ts";
import { pinnedItems } from "../protection.ts";
import type { ContextSettings } from "../settings.ts";
import { tokensText } from "../wording.ts";

const LARGEST = 10;
const BAR = 20;
const KINDS = { human: "Your messages", prose: "Replies", call: "Tool calls", note: "Notes" };
const NOTES: Record<string, string> = {
  [TOPICS.index]: "Folded calls",
  [TOPICS.unlisted]: "Folded calls",
  [TOPICS.summary]: "Summary",
};
const ADVICE = {
  ok: "",
  warn: " It is filling up.",
  high: " It is nearly full: /compact makes room.",
  critical: " It is critically full: /compact makes room, and /clear starts afresh.",
};

/** What fills the window. With `all`, every entry is listed in order; otherwise the largest. */
export async function overview(
  session: SessionContext,
  settings: ContextSettings,
  all: boolean,
  door: string,
): Promise<CommandResult> {
  const { state } = session;
  const fill = contextFill(state, await modelOf(session), settings);
  const items = itemsOf(state.messages);
  const pinned = pinnedItems(state, items);
  const parts = partsOf(state, items);
  const files = instructionFiles(state);
  const largest = new Set(items.toSorted((a, b) => b.tokens - a.tokens).slice(0, LARGEST));
  const listed = all ? items : [...new Set([...largest, ...items.filter(({ label }) => pinned.has(label))])];
  const entries = listed.map((item) => ({
    id: item.label,
    tokens: item.tokens,
    title: titleOf(item),
    pinned: pinned.has(item.label),
  }));

  const size = (tokens: number): string => tokensText(tokens).padStart(7);
  const bar = (tokens: number): string => "█".repeat(Math.round((tokens / Math.max(1, tokensOf(parts))) * BAR));
  const { context_warn_pct, context_high_pct, context_crit_pct, context_compact_pct } = settings;
  const sections = [
    [
      fill.limit === null
        ? `Context: about ${tokensText(fill.tokens)} tokens. The model's window is unknown; context_window sets it.`
        : `Context: about ${tokensText(fill.tokens)} of ${tokensText(fill.limit)} tokens (${fill.percent}%).${typedAt(door, ADVICE[fill.level])}`,
      `Warnings at ${context_warn_pct}%, ${context_high_pct}% and ${context_crit_pct}%; a summary at ${context_compact_pct}%.`,
      describeContextPolicy(session, settings, fill.limit ?? undefined),
      ...(state.messages.length === 0
        ? ["The system prompt and the tools are counted from the first message on."]
        : []),
    ],
    parts.map(({ name, tokens }) => `${size(tokens)}  ${name.padEnd(18)} ${bar(tokens)}`.trimEnd()),
    titled(
      "Instruction files, within the system prompt:",
      files.map(({ path, tokens }) => `${size(tokens)}  ${path}`),
    ),
    titled(
      all ? "Entries:" : "Largest entries:",
      entries.map(
        ({ id, tokens, title, pinned }) => `${size(tokens)}  ${id.padEnd(5)} ${pinned ? "(pinned) " : ""}${title}`,
      ),
    ),
    [typedAt(door, "/context all | pin ID | unpin ID | drop ID | undo")],
  ];
  const text = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
  return { text, data: { ...fill, parts, files, entries } };
}

function titled(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [title, ...lines] : [];
}

function partsOf(state: SessionState, items: readonly Item[]): { name: string; tokens: number }[] {
  const system = estimateText(state.system);
  const fixed = estimatePrompt({ ...state, messages: [] });
  const parts = new Map([
    ["System prompt", system],
    ["Tool definitions", state.tools.length > 0 ? fixed - system : 0],
  ]);
  for (const item of items) {
    const name = (item.kind === "note" && NOTES[item.topic ?? ""]) || KINDS[item.kind];
    parts.set(name, (parts.get(name) ?? 0) + item.tokens);
  }
  const thinking = state.messages.flatMap((message) => (message.role === "assistant" ? message.blocks : []));
  parts.set("Thinking", estimateText(thinking.map((block) => (block.type === "thinking" ? block.text : "")).join("")));
  return [...parts].flatMap(([name, tokens]) => (tokens > 0 ? [{ name, tokens }] : []));
}

function instructionFiles({ facts }: SessionState): { path: string; tokens: number }[] {
  const files = Array.isArray(facts.instruction_files) ? facts.instruction_files.filter(isJsonObject) : [];
  return files.map(({ path, tokens }) => ({ path: String(path), tokens: Number(tokens) }));
}
