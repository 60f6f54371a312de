import type { OwnedSession } from "@cambium/core";
import { maskFollowed } from "@cambium/policy/masking";
import { CambiumError, eventsOf, type Origin, randomId, type SessionEvent } from "@cambium/protocol";
import { answerQuestions } from "./approvals.ts";
import { entriesOfHistory, type HistoryMessage, historyOf } from "./history.ts";
import { createHost, type Host } from "./host.ts";
import { maskOf } from "./masking.ts";
import type { SessionOptions, TurnInput, TurnOptions } from "./options.ts";
import { readSurroundings } from "./surroundings.ts";
import { contentOf, runTurn, send, type TurnResult } from "./turn.ts";

const DEFAULT_MAX_TURNS = 10;

export interface AgentSession extends AsyncIterable<SessionEvent>, AsyncDisposable {
  readonly id: string;
  /** What was odd about the configuration. */
  readonly warnings: readonly string[];
  /** Resolves when the turn is done, cancelled or stopped at a limit. A failure rejects with a `CambiumError`. */
  turn<Value = never>(input: TurnInput, options?: TurnOptions<Value>): Promise<TurnResult<Value>>;
  /** Adds to the running turn before its next request, or starts a turn. */
  steer(input: TurnInput): Promise<void>;
  /** Runs a slash command, such as `/undo`. */
  command(line: string): Promise<TurnResult>;
  /** Everything from now until the session closes, with credentials masked. What the methods return is not masked. */
  events(): AsyncIterable<SessionEvent>;
  history(): Promise<HistoryMessage[]>;
  /** Interrupts what runs and ends every process that the session started. */
  close(): Promise<void>;
  /** The session port and the host behind it, for a door of your own. */
  readonly port: OwnedSession;
  readonly host: Host;
}

export async function createSession(options: SessionOptions = {}): Promise<AgentSession> {
  const host = await hostFor(options);
  const origin: Origin = { door: options.channel ?? "sdk", sender: "program", role: "admin" };
  try {
    const port = await host.open({ key: options.key });
    const { context } = port;
    if (options.history && context.state.messages.length === 0)
      await context.append(entriesOfHistory(options.history, context, origin));
    if (options.approve) void answerQuestions(port, origin, options.approve);
    await port.start();
    return agentSession(host, port, origin);
  } catch (error) {
    await host.close();
    throw error;
  }
}

async function hostFor(options: SessionOptions): Promise<Host> {
  const { provider, model, baseUrl, apiKey, maxTurns, toolFilter, tools, features = [] } = options;
  const named = typeof provider === "string" ? provider : undefined;
  const own = { provider: named, api_key: apiKey, max_turns: maxTurns, tools: toolFilter };
  const values = {
    ...options.config,
    ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined)),
  };
  const surroundings = await readSurroundings({ ...options, overrides: { source: "createSession's options", values } });
  return createHost(surroundings, {
    ...options,
    model: { provider: named, model, baseUrl },
    provider: typeof provider === "string" ? undefined : provider,
    canAsk: options.approve !== undefined,
    defaultMaxTurns: DEFAULT_MAX_TURNS,
    features: [...features, { tools }],
  });
}

function agentSession(host: Host, port: OwnedSession, origin: Origin): AgentSession {
  const mask = maskOf(host);
  /** A provider's error may quote the key that it refused, and errors end up in logs. */
  function rethrowMasked(error: unknown): never {
    if (error instanceof CambiumError) {
      error.stack &&= mask.text(error.stack);
      error.message = mask.text(error.message);
    }
    throw error;
  }
  async function* eventsAfter(cursor: number): AsyncGenerator<SessionEvent> {
    for await (const item of maskFollowed(port.follow(cursor), mask))
      yield* eventsOf(item, port.context.info.key ?? port.id);
  }
  return {
    id: port.id,
    warnings: host.config.warnings,
    turn: (input, options = {}) => runTurn(port, origin, input, options).catch(rethrowMasked),
    async steer(input) {
      await port.submit({
        type: "message",
        key: randomId(),
        origin,
        delivery: "steer",
        content: await contentOf(port, input),
      });
    },
    command: (line) => send(port, origin, { type: "command", line }).catch(rethrowMasked),
    events: () => eventsAfter(port.cursor),
    [Symbol.asyncIterator]: () => eventsAfter(port.cursor),
    history: () => historyOf(port.context),
    close: host.close,
    [Symbol.asyncDispose]: host.close,
    port,
    host,
  };
}
