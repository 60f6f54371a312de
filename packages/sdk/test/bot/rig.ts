import { once } from "node:events";
import { type Channel, type ChannelHost, defineTool, type Inbound, type Outbound, type Tool } from "@cambium/protocol";
import {
  createScratch,
  type ModelServer,
  type Reply,
  type Scratch,
  type Script,
  startModelServer,
  waitFor,
} from "@cambium/testkit";
import * as z from "zod";
import { type Bot, type BotOptions, createBot } from "../../src/index.ts";

/** A bot in this process, with a scripted model and a channel named `test`. */
export interface Rig extends AsyncDisposable {
  scratch: Scratch;
  server: ModelServer;
  bot: Bot;
  host: ChannelHost;
  /** What has been delivered, in order. */
  posts: Outbound[];
  /** Resolves to the inbound's id. It is from a normal sender in the chat `a`, unless `more` says otherwise. */
  send(text: string, more?: Partial<Inbound>): Promise<string>;
  /** The first post in reply to an inbound. */
  replyTo(id: string, kind?: Outbound["kind"]): Promise<Outbound>;
  ask(text: string, more?: Partial<Inbound>): Promise<string>;
  /** Stops the bot, and starts another on the same data. */
  restart(options?: BotOptions): Promise<void>;
}

export const echo: Script = ({ lastText }) => `echo ${lastText}`;

export async function startRig(script: Script, options: BotOptions = {}, own: Partial<Channel> = {}): Promise<Rig> {
  const scratch = createScratch({ git: false });
  const server = await startModelServer({ script });
  const posts: Outbound[] = [];
  let sent = 0;
  const channel: Channel = {
    name: "test",
    async start(host) {
      rig.host = host;
    },
    async stop() {},
    ...own,
    async deliver(chat, post, signal) {
      await own.deliver?.(chat, post, signal);
      posts.push(post.content as unknown as Outbound);
      return `receipt-${posts.length}`;
    },
  };

  async function start(more: BotOptions = {}): Promise<void> {
    const env = { ...scratch.env(), ...server.env("anthropic") };
    rig.bot = await createBot({ cwd: scratch.project, env, channels: [channel], ...options, ...more });
    await rig.bot.start();
  }

  const rig: Rig = {
    ...({ scratch, server, posts } as Rig),
    async send(text, more) {
      const inbound = { ...rig.host.parse(text), chat: "a", id: `m${++sent}`, sender: "someone", ...more } as Inbound;
      await rig.host.accept(inbound);
      return inbound.id;
    },
    replyTo: (id, kind) =>
      waitFor(() => posts.find((post) => post.replyTo === id && post.kind === (kind ?? post.kind))),
    ask: async (text, more) => (await rig.replyTo(await rig.send(text, more))).text,
    async restart(more) {
      await rig.bot.stop();
      await start(more);
    },
    async [Symbol.asyncDispose]() {
      server.release();
      await rig.bot.stop();
      await server.close();
      await scratch.remove();
    },
  };
  await start();
  return rig;
}

/** A tool named `work` that needs no approval, counts its runs, and returns once `release` is called if it is `held`. */
export function workTool(held = false): { tools: Tool[]; runs(): number; release(): void } {
  const released = Promise.withResolvers<void>();
  let runs = 0;
  const tool = defineTool({
    name: "work",
    description: "Does the work.",
    input: z.object({}),
    effects: () => [],
    async run(_input, { signal }) {
      runs += 1;
      if (held) await Promise.race([released.promise, once(signal, "abort")]);
      return { text: "worked" };
    },
  });
  return { tools: [tool], runs: () => runs, release: released.resolve };
}

export const WORK: Reply = { calls: [{ name: "work" }] };
export const ADMIN = { role: "admin", sender: "owner" } as const;
