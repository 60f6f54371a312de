import { type CallBlock, callsOf, type Label, textOf } from "./content.ts";
import type { Counters, Entry, EntryId, Reply, SessionSettings } from "./entry.ts";
import type { Question } from "./gate.ts";
import type { Json } from "./json.ts";
import type { Message } from "./message.ts";
import type { Origin } from "./origin.ts";
import { modelKey, type ToolSpec } from "./provider.ts";
import { addUsage, UNKNOWN_USAGE, type Usage } from "./usage.ts";
import { extendView } from "./view.ts";

export interface TurnState {
  /** The `turn_start` entry. */
  id: EntryId;
  keys: string[];
  origin: Origin;
  /** Replies so far. */
  steps: number;
  /** How the latest reply ended; `empty` if it ended without text or calls, `null` once the model has been told more. */
  stop: Reply["stop"] | "empty" | null;
  /** The latest prose. */
  text: string;
  /** Calls that have no result yet, and those of them that have started. */
  pending: CallBlock[];
  started: Label[];
  /** Replies in a row that were cut off. */
  cutOffs: number;
  /** Replies in a row that were empty. */
  empties: number;
  usage: Usage;
  refused: number;
}

/** All that the runtime knows about a session: a pure function of its entries, and plain JSON. */
export interface SessionState {
  head: EntryId | null;
  system: string;
  tools: readonly ToolSpec[];
  messages: readonly Message[];
  settings: SessionSettings;
  turn: TurnState | null;
  /** The question that waits for a person. */
  question: Question | null;
  counters: Counters;
  usage: Usage;
  /** When the last reply came, and the size of its prompt where that is known and no edit has changed it since. */
  lastReply: { at: number; promptTokens: number | null } | null;
  /** The latest edit that recorded the size of the prompt that it left. */
  lastEdit: { reason: string; tokens: number } | null;
  learnedMaxTokens: Readonly<Record<string, number>>;
  /** The latest fact of each kind. */
  facts: Readonly<Record<string, Json>>;
}

/** Raise this when `SessionState` or `advance` changes: checkpoints of another version are ignored and rebuilt. */
export const STATE_VERSION = 3;

export const EMPTY_STATE: SessionState = {
  head: null,
  system: "",
  tools: [],
  messages: [],
  settings: { model: { provider: "", model: "" }, cwd: "" },
  turn: null,
  question: null,
  counters: { u: 0, m: 0, r: 0, n: 0 },
  usage: UNKNOWN_USAGE,
  lastReply: null,
  lastEdit: null,
  learnedMaxTokens: {},
  facts: {},
};

/** The state after one more entry. A live session and a replay both go through here, so they cannot differ. */
export function advance(state: SessionState, entry: Entry): SessionState {
  return {
    ...state,
    head: entry.id,
    messages: extendView(state.messages, entry),
    turn: advanceTurn(state.turn, entry),
    counters: labelsOf(entry).reduce(count, state.counters),
    ...changesOf(state, entry),
  };
}

export async function replay(
  entries: AsyncIterable<Entry> | Iterable<Entry>,
  from: SessionState = EMPTY_STATE,
): Promise<SessionState> {
  let state = from;
  for await (const entry of entries) state = advance(state, entry);
  return state;
}

function changesOf(state: SessionState, entry: Entry): Partial<SessionState> {
  switch (entry.type) {
    case "setup":
      return { system: entry.system, tools: entry.tools, lastReply: unmeasured(state) };
    case "edit":
      return {
        lastReply: unmeasured(state),
        ...(entry.tokens && { lastEdit: { reason: entry.reason, tokens: entry.tokens.after } }),
      };
    case "settings":
      return {
        settings: { ...state.settings, ...entry.change },
        ...(entry.change.maxTokens !== undefined && { learnedMaxTokens: {} }),
      };
    case "reply":
      return {
        usage: addUsage(state.usage, entry.usage),
        lastReply: { at: entry.at, promptTokens: entry.usage.input_tokens },
        ...(entry.learnedMaxTokens && {
          learnedMaxTokens: { ...state.learnedMaxTokens, [modelKey(entry.model)]: entry.learnedMaxTokens },
        }),
      };
    case "spend":
      return { usage: addUsage(state.usage, entry.usage) };
    case "question":
      return { question: entry };
    case "result":
      return state.question?.call === entry.call ? { question: null } : {};
    case "answer":
    case "turn_end":
      return { question: null };
    case "rewind":
      return { counters: entry.counters, usage: entry.usage, settings: entry.settings, question: null };
    case "fact":
      return { facts: { ...state.facts, [entry.kind]: entry.data } };
    default:
      return {};
  }
}

function advanceTurn(turn: TurnState | null, entry: Entry): TurnState | null {
  if (entry.type === "turn_start") {
    const fresh = {
      steps: entry.steps ?? 0,
      stop: null,
      text: "",
      cutOffs: 0,
      empties: 0,
      usage: UNKNOWN_USAGE,
      refused: 0,
    };
    return {
      ...fresh,
      id: entry.id,
      origin: entry.origin,
      keys: entry.resumes ? [entry.key] : [],
      pending: [],
      started: [],
    };
  }
  if (!turn) return null;
  switch (entry.type) {
    case "input":
      return { ...turn, keys: [...turn.keys, entry.key], stop: null };
    case "reply":
      return afterReply(turn, entry);
    case "spend":
      return { ...turn, usage: addUsage(turn.usage, entry.usage) };
    case "call_start":
      return { ...turn, started: [...turn.started, entry.call] };
    case "result":
      return {
        ...turn,
        stop: null,
        pending: turn.pending.filter((call) => call.label !== entry.call),
        started: turn.started.filter((label) => label !== entry.call),
        refused: turn.refused + (entry.outcome === "refused" ? 1 : 0),
      };
    case "turn_end":
    case "rewind":
      return null;
    default:
      return turn;
  }
}

function afterReply(turn: TurnState, { blocks, stop, usage }: Reply): TurnState {
  const text = textOf(blocks);
  const pending = callsOf(blocks);
  const silent = text.trim() === "";
  const empty = stop === "end" && silent && pending.length === 0;
  return {
    ...turn,
    steps: turn.steps + 1,
    stop: empty ? "empty" : stop,
    text: silent ? turn.text : text,
    pending,
    cutOffs: stop === "length" ? turn.cutOffs + 1 : 0,
    empties: empty ? turn.empties + 1 : 0,
    usage: addUsage(turn.usage, usage),
  };
}

function unmeasured({ lastReply }: SessionState): SessionState["lastReply"] {
  return lastReply && { ...lastReply, promptTokens: null };
}

function labelsOf(entry: Entry): Label[] {
  if (entry.type === "reply") return [entry.label, ...callsOf(entry.blocks).map((call) => call.label)];
  if (entry.type === "edit") return entry.changes.flatMap(({ as }) => (as?.kind === "note" ? [as.label] : []));
  return entry.type === "input" || entry.type === "note" ? [entry.label] : [];
}

function count(counters: Counters, label: Label): Counters {
  const kind = label[0] as keyof Counters;
  return { ...counters, [kind]: Math.max(counters[kind], Number(label.slice(1))) };
}
