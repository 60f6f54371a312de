import {
  type Call,
  CambiumError,
  type Cursor,
  createSequence,
  exchange,
  type JsonObject,
  type ModelReply,
  type Origin,
  type Provider,
  type Result,
  randomId,
  type Session,
  type Usage,
} from "@cambium/protocol";
import type { CallWatch } from "../link.ts";

export interface ServedSession extends Session {
  readonly cursor: Cursor;
  interrupt(): void;
}

/**
 * Stands where a session's model would: each request of the MCP client becomes a turn of one call. So the call takes
 * the one loop, gate, journal and output cap, and the server has none of its own.
 */
export interface Relay {
  provider: Provider;
  /** Calls run one at a time, in the order asked. */
  call(session: ServedSession, name: string, input: JsonObject, watch: CallWatch): Promise<Result>;
}

const ORIGIN: Origin = { door: "mcp", sender: "client", role: "admin" };
const FREE: Usage = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, cost_usd: 0 };
/** No model reads this session, so it must never look full. */
const WINDOW = 1e12;

export function createRelay(): Relay {
  let serving: { session: string; calls: Call[] } | undefined;
  const queue = createSequence();

  async function run(session: ServedSession, call: Call, { signal, onProgress }: CallWatch): Promise<Result> {
    signal.throwIfAborted();
    serving = { session: session.id, calls: [call] };
    let result: Result | undefined;
    signal.addEventListener("abort", session.interrupt);
    try {
      const content = [{ type: "text" as const, text: `The MCP client calls ${call.name}.` }];
      const message = { type: "message" as const, key: randomId(), origin: ORIGIN, content };
      const end = await exchange(session, session.cursor, message, (item) => {
        if (item.type === "turn_start" && signal.aborted) session.interrupt();
        if (item.type === "progress") onProgress(item.text);
        if (item.type === "result") result = item;
      });
      if (result) return result;
      throw new CambiumError("failed", `The call did not run. ${"reason" in end ? end.reason : end.text}`);
    } finally {
      signal.removeEventListener("abort", session.interrupt);
      serving = undefined;
    }
  }

  return {
    provider: {
      describe: async () => ({
        window: WINDOW,
        maxInputTokens: WINDOW,
        price: { input: 0, output: 0, cache_read: 0, cache_write: 0 },
      }),
      async complete({ session, model }): Promise<ModelReply> {
        if (session !== serving?.session) throw new CambiumError("failed", '"cambium serve" has no model to ask.');
        const calls = serving.calls.splice(0);
        return {
          model,
          blocks: calls.length > 0 ? calls : [{ type: "text", text: "Served." }],
          stop: "end",
          usage: FREE,
        };
      },
    },
    call(session, name, input, watch) {
      return queue.run(() => run(session, { type: "call", id: randomId(), name, arguments: input }, watch));
    },
  };
}
