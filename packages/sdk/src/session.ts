import type { OwnedSession } from "@cambium/core";
import { maskFollowed } from "@cambium/policy/masking";
import { CambiumError, eventsOf, type Origin, randomId, type SessionEvent } from "@cambium/protocol";
import { answerQuestions } from "./approvals.ts";
import { entriesOfHistory, type HistoryMessage, historyOf } from "./history.ts";
import { createHost, type Host } from "./host.ts";
import { maskOf } from "./masking.ts";
import { checkOptions } from "./option-check.ts";
import type { SessionOptions, TurnInput, TurnOptions } from "./options.ts";
import type { HostOptions } from "./services.ts";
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
  /** Runs a slash command, such as `/undo`. After `/clear`, `/switch` or `/fork`, this object is the other session. */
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

export function createSession(options: SessionOptions = {}): Promise<AgentSession> {
  return startSession(options, { canAsk: options.approve !== undefined, defaultMaxTurns: DEFAULT_MAX_TURNS });
}

/** `door` tells who is there: a program, or a person at a terminal. */
export async function startSession(options: SessionOptions, door: HostOptions): Promise<AgentSession> {
  checkOptions(options);
  const host = await hostFor(options, door);
  const origin: Origin = { door: options.channel ?? "sdk", sender: "program", role: "admin" };
  try {
    const port = await host.open({ key: options.key });
    const { context } = port;
    if (options.history && context.state.messages.length === 0)
      await context.append(entriesOfHistory(options.history, context, origin));
    const start = (opened: OwnedSession): Promise<void> => {
      if (options.approve) void answerQuestions(opened, origin, options.approve);
      return opened.start();
    };
    await start(port);
    return agentSession(host, port, origin, start);
  } catch (error) {
    await host.close();
    throw error;
  }
}

async function hostFor(options: SessionOptions, door: HostOptions): Promise<Host> {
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
    ...door,
    features: [...features, { tools }],
  });
}

function agentSession(
  host: Host,
  first: OwnedSession,
  origin: Origin,
  start: (port: OwnedSession) => Promise<void>,
): AgentSession {
  let port = first;
  const successors = new WeakMap<OwnedSession, [OwnedSession, cursor: number]>();
  const mask = maskOf(host);
  /** A provider's error may quote the key that it refused, and errors end up in logs. */
  function rethrowMasked(error: unknown): never {
    if (error instanceof CambiumError) {
      error.stack &&= mask.text(error.stack);
      error.message = mask.text(error.message);
    }
    throw error;
  }
  async function* eventsAfter(followed: OwnedSession, cursor: number): AsyncGenerator<SessionEvent> {
    for await (const item of maskFollowed(followed.follow(cursor), mask))
      yield* eventsOf(item, followed.context.info.key ?? followed.id);
    const successor = successors.get(followed);
    if (successor) yield* eventsAfter(...successor);
  }
  async function command(line: string): Promise<TurnResult> {
    const result = await send(port, origin, { type: "command", line });
    if (result.switchTo === undefined) return result;
    const left = port;
    port = await host.open({ key: result.switchTo, asSaved: true, unchecked: true });
    successors.set(left, [port, port.cursor]);
    await left.close();
    await start(port);
    return result;
  }
  return {
    get id() {
      return port.id;
    },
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
    command: (line) => command(line).catch(rethrowMasked),
    events: () => eventsAfter(port, port.cursor),
    [Symbol.asyncIterator]: () => eventsAfter(port, port.cursor),
    history: () => historyOf(port.context),
    close: host.close,
    [Symbol.asyncDispose]: host.close,
    get port() {
      return port;
    },
    host,
  };
}
