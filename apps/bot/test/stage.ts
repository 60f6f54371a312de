import { join } from "node:path";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";

export const BOT = join(import.meta.dirname, "../bin/cambium-bot.js");
export const TOKEN = "a-token-for-the-tests";

/** Both servers on free ports. */
export const SERVING = {
  webhook: { enabled: true, port: 0, auth_token: TOKEN },
  observability: { http: { enabled: true, port: 0 } },
};

/**
 * The built bot, a home and a strict model server, all gone when disposed of: `await using bot = await stage(…)`.
 * It needs no test runner. `config` is laid over `SERVING`, and `env` is added to the clean environment.
 */
export async function stage(script = [], { config = {}, env = {}, wire = "chat", model = {} } = {}) {
  const server = await startModelServer({ script, ...model });
  const scratch = createScratch({ git: false, config: merge(SERVING, config) });
  const optionsWith = (options = {}) => ({ server, wire, ...options, env: { ...env, ...options.env } });
  return {
    server,
    scratch,
    /** Runs a subcommand to its end. */
    run: (args, options) => scratch.run(BOT, args, optionsWith(options)),
    /** Resolves once the bot takes input. Call it again after a kill. */
    start: (options = {}) => connect(scratch.start(BOT, options.args ?? [], optionsWith(options)), options.token),
    [Symbol.asyncDispose]: async () => void (await Promise.all([scratch.remove(), server.close()])),
  };
}

/** Adds a client to a running bot. Its addresses come from its log, which has to be at `info` or below. */
export async function connect(program, token = TOKEN) {
  await program.waitForOutput("The bot has started.");
  const logs = () =>
    program.stderr
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const urlOf = (words) => logs().find(({ msg }) => msg.startsWith(words))?.url;
  const [webhook, operations] = [urlOf("The webhook"), urlOf("The operations")];
  const headers = { authorization: `Bearer ${token}` };
  const post = (message) => fetch(webhook, { method: "POST", headers, body: JSON.stringify(message) });

  /** Every reply to a chat, or to all of them. */
  async function replies(chatId = "", after = 0) {
    const query = new URLSearchParams({ chatId, after, limit: 1000 });
    const { messages } = await (await fetch(`${webhook}/outbound?${query}`, { headers })).json();
    return messages.length < 1000 ? messages : [...messages, ...(await replies(chatId, messages.at(-1).cursor))];
  }

  async function replyTo(chatId, id) {
    return (await waitFor(async () => (await replies(chatId)).find(({ replyTo }) => replyTo === id))).content;
  }

  /** Posts a message and gives the text of its reply. */
  async function ask(chatId, content, fields = {}) {
    const response = await post({ chatId, content, ...fields });
    const body = await response.json();
    if (response.status !== 202) throw new Error(`The webhook answered ${response.status}: ${body.error}`);
    return replyTo(chatId, body.id);
  }

  const get = (path) => fetch(operations + path);
  const status = async () => (await get("/status")).json();
  return Object.assign(program, { webhook, operations, logs, post, replies, replyTo, ask, get, status });
}

function merge(base, over) {
  const isBlock = (value) => value?.constructor === Object;
  if (!isBlock(base) || !isBlock(over)) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([key, value]) => [key, merge(base[key], value)])) };
}
