import { readFileSync } from "node:fs";
import {
  advance,
  type ChildSession,
  type Counters,
  EMPTY_STATE,
  type Entry,
  type EntryBody,
  estimateMessage,
  estimatePrompt,
  estimateText,
  type Feature,
  type JsonObject,
  type Message,
  type SessionContext,
  type SessionState,
  UNKNOWN_USAGE,
  validateEdit,
} from "@cambium/protocol";

const CACHED = 0.1;
const NEW = 1.25;
const WINDOW = 200_000;
const MODEL = { provider: "trace", model: "trace" };
/** Nothing is folded for a model that cannot recall. */
const RECALL = { name: "recall", description: "", parameters: {} };
/** No model is asked, so a summary is taken to be this long. */
const SUMMARY = "x".repeat(2000 * 4);

interface TraceLine {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  tool_calls: { id: string; name: string; arguments: JsonObject }[];
  tool_call_id: string | null;
}

export interface Replayed {
  /** In tokens at the plain input price. */
  cost: number;
  /** The same where an edit forfeits all but the system prompt, as on Anthropic's API. */
  costByMarkers: number;
  meanPrompt: number;
  largestPrompt: number;
  edits: number;
}

/** Plays a recorded run through the real view, with a feature editing it before each request. */
export async function replayTrace(file: string, feature: Feature): Promise<Replayed> {
  const lines: TraceLine[] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const prompts: number[] = [];
  const total = { cost: 0, edits: 0 };
  const session = bareSession(total);
  const calls = new Map<string, { label: string; name: string }>();
  let cached: SessionState | undefined;
  let forfeited = 0;
  const system = lines.find(({ role }) => role === "system")?.text ?? "";
  await session.append([{ type: "setup", system, tools: [RECALL] }]);

  for (const { role, text, tool_calls, tool_call_id } of lines) {
    const content = [{ type: "text" as const, text }];
    const call = calls.get(tool_call_id ?? "");
    if (role === "user") {
      const origin = { door: "trace", sender: "trace", role: "admin" } as const;
      const start = { type: "turn_start", key: "", origin } as const;
      await session.append([start, { type: "input", label: session.nextLabel("u"), key: "", origin, content }]);
    }
    if (role === "tool" && call) {
      const failed = /^<returncode>[^0]|Command exited with code [^0]/.test(text);
      await session.append([
        { type: "result", call: call.label, name: call.name, outcome: failed ? "error" : "ok", content },
      ]);
    }
    if (role !== "assistant") continue;

    await feature.beforeRequest?.({ session, signal: new AbortController().signal });
    const size = estimatePrompt(session.state);
    const shared = cached ? sharedTokens(cached, session.state) : 0;
    total.cost += shared * CACHED + (size - shared) * NEW;
    if (cached && shared < estimatePrompt(cached)) forfeited += shared - estimatePrompt({ ...cached, messages: [] });
    prompts.push(size);
    cached = session.state;
    const made = tool_calls.map((each) => ({ ...each, type: "call" as const, label: session.nextLabel("r") }));
    for (const each of made) calls.set(each.id, each);
    const reply = { label: session.nextLabel("m"), model: MODEL, blocks: [...content, ...made], usage: UNKNOWN_USAGE };
    await session.append([{ type: "reply", stop: "end", ...reply }]);
  }
  const meanPrompt = prompts.reduce((sum, size) => sum + size, 0) / prompts.length;
  const costByMarkers = total.cost + forfeited * (NEW - CACHED);
  return { ...total, costByMarkers, meanPrompt, largestPrompt: Math.max(...prompts) };
}

/** A provider's cache holds the messages that a request starts with in common with the one before it. */
function sharedTokens(before: SessionState, now: SessionState): number {
  let tokens = estimatePrompt({ ...now, messages: [] });
  for (const [index, message] of now.messages.entries()) {
    if (!isSame(message, before.messages[index])) break;
    tokens += estimateMessage(message);
  }
  return tokens;
}

function isSame(a: Message, b: Message | undefined): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** As much of a session as context management uses: the state, the validator, and a summariser that is charged for. */
function bareSession(total: { cost: number; edits: number }): SessionContext {
  let state: SessionState = { ...EMPTY_STATE, settings: { model: MODEL, cwd: "" } };
  const issued: Counters = { ...state.counters };
  const summariser: Partial<ChildSession> = {
    async run(prompt) {
      total.cost += estimateText(prompt) * NEW;
      return { type: "turn_end", keys: [], status: "done", text: SUMMARY, usage: UNKNOWN_USAGE, refused: 0 };
    },
    close: async () => undefined,
  };
  const session: Partial<SessionContext> = {
    info: { kind: "main" } as SessionContext["info"],
    get state() {
      return state;
    },
    async append(bodies: readonly EntryBody[]) {
      return bodies.map((body) => {
        if (body.type === "edit") validateEdit(state.messages, body);
        if (body.type === "edit") total.edits += 1;
        const entry: Entry = { ...body, id: "", parent: null, cursor: 0, at: Date.now() };
        state = advance(state, entry);
        return entry;
      });
    },
    nextLabel: (kind) => `${kind}${++issued[kind]}`,
    describeModel: async () => ({ window: WINDOW, maxInputTokens: WINDOW }),
    emit: () => undefined,
    spawn: async () => summariser as ChildSession,
  };
  return session as SessionContext;
}
