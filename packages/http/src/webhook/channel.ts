import { randomUUID } from "node:crypto";
import { type Channel, type ChannelHost, messageOf, type Outbound } from "@cambium/protocol";
import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import { createApp, type Listener, listen } from "../server.ts";
import type { HttpSettings } from "../settings.ts";
import { readBody } from "./body.ts";
import type { Replies } from "./replies.ts";
import { parseMessage, parsePage } from "./requests.ts";
import { requireToken } from "./token.ts";

const RESTART_MS = 5000;
const EXPIRY_INTERVAL_MS = 60_000;

export interface WebhookOptions {
  settings: Pick<HttpSettings["webhook"], "host" | "port" | "path" | "max_body_bytes">;
  token: string;
  replies: Replies;
}

export interface Webhook extends Channel {
  /** Where messages are posted, once it has started. */
  readonly url: string | undefined;
}

export function createWebhook({ settings, token, replies }: WebhookOptions): Webhook {
  const path = settings.path.replace(/(?<=.)\/$/, "");
  const outbound = `${path.replace(/\/$/, "")}/outbound`;
  let listener: Listener | undefined;
  let expiry: NodeJS.Timeout | undefined;
  let draining = false;

  async function receive(c: Context, host: ChannelHost): Promise<Response> {
    const body = await readBody((c.env as HttpBindings).incoming, settings.max_body_bytes);
    if (!body) {
      const error = `The body is over ${settings.max_body_bytes} bytes. Send less, or raise webhook.max_body_bytes.`;
      return c.json({ error }, 413);
    }
    const parsed = parseMessage(body);
    if (parsed.problem !== undefined) return c.json({ error: parsed.problem }, 400);
    if (draining) return later(c, 503, "The bot is stopping. Send the message again shortly.", RESTART_MS);
    const { chatId, content, senderId, createdAt, metadata } = parsed.value;
    const id = parsed.value.id ?? randomUUID();
    const acceptance = await host.accept({
      ...host.parse(content),
      chat: chatId,
      id,
      sender: senderId ?? chatId,
      createdAt: createdAt ?? undefined,
      metadata,
    });
    if (acceptance.status === "refused") return later(c, 429, acceptance.reason, acceptance.retryAfterMs);
    return c.json({ id, chatId, status: acceptance.status }, 202);
  }

  async function pull(c: Context): Promise<Response> {
    const parsed = parsePage(c.req.query());
    if (parsed.problem !== undefined) return c.json({ error: parsed.problem }, 400);
    return c.json({ messages: await replies.read(parsed.value) }, 200, { "Cache-Control": "no-store" });
  }

  function routes(host: ChannelHost): Hono {
    return createApp(host.log, `POST ${path} or GET ${outbound}`)
      .use(requireToken(token))
      .post(path, (c) => receive(c, host))
      .get(outbound, pull)
      .all(path, (c) => only(c, "POST"))
      .all(outbound, (c) => only(c, "GET"));
  }

  return {
    name: "webhook",
    get url() {
      return listener && listener.url + path;
    },
    async start(host) {
      listener = await listen(routes(host), settings, "webhook");
      const failed = (error: unknown): void =>
        host.log.error({ error: messageOf(error) }, "Old replies were not deleted.");
      expiry = setInterval(() => replies.expire().catch(failed), EXPIRY_INTERVAL_MS).unref();
      host.log.info({ url: listener.url + path }, "The webhook is listening.");
    },
    // It goes on listening, so that the replies of the last turns can be read.
    async drain() {
      draining = true;
    },
    async stop() {
      clearInterval(expiry);
      await listener?.close();
    },
    async deliver(chat, post) {
      const { text, kind, replyTo = null, session, metadata } = post.content as unknown as Outbound;
      await replies.add({ id: post.id, chatId: chat.id, content: text, replyTo, kind, metadata }, session);
      return post.id;
    },
  };
}

function later(c: Context, status: 429 | 503, error: string, ms: number): Response {
  return c.json({ error }, status, { "Retry-After": String(Math.max(1, Math.ceil(ms / 1000))) });
}

function only(c: Context, method: string): Response {
  return c.json({ error: `This address takes ${method} requests only.` }, 405, { Allow: method });
}
