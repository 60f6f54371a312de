import { Agent, request } from "node:http";
import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { type RunningProgram, type Scratch, waitFor } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/bot/bin/cambium-bot.js");
export const TOKEN = "a-token-for-this-run-only";
const agent = new Agent({ keepAlive: true });

export interface Reply {
  cursor: number;
  content: string;
  replyTo: string | null;
}

/** A client of a webhook on loopback. Each call rejects while nothing listens there. */
export interface Webhook {
  /** Resolves to the HTTP status. */
  post(chatId: string, id: string, content: string): Promise<number>;
  replies(chatId: string): Promise<Reply[]>;
  ready(): Promise<void>;
}

export function webhookAt(port: number): Webhook {
  function call(path: string, body?: object): Promise<{ status: number; text: string }> {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    return new Promise((resolve, reject) => {
      request({ agent, host: "127.0.0.1", port, path, headers, method: body ? "POST" : "GET" }, (response) => {
        response
          .toArray()
          .then((chunks) => resolve({ status: response.statusCode ?? 0, text: String(Buffer.concat(chunks)) }), reject);
      })
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
  }

  async function replies(chatId: string): Promise<Reply[]> {
    const all: Reply[] = [];
    for (;;) {
      const { text } = await call(`/webhook/outbound?chatId=${chatId}&limit=100&after=${all.at(-1)?.cursor ?? 0}`);
      const { messages } = JSON.parse(text) as { messages: Reply[] };
      all.push(...messages);
      if (messages.length < 100) return all;
    }
  }

  return {
    post: async (chatId, id, content) => (await call("/webhook", { chatId, id, content })).status,
    replies,
    ready: async () => void (await waitFor(() => replies("none").catch(() => undefined), { what: "the webhook" })),
  };
}

/** Starts the built bot with its webhook on a port. `env` names the model. */
export function startBot(scratch: Scratch, port: number, env: Record<string, string>, bus: JsonObject): RunningProgram {
  scratch.configure({ webhook: { enabled: true, port, auth_token: TOKEN }, bus });
  return scratch.start(PROGRAM, ["run"], { env });
}
