import { openJournal } from "@cambium/journal";
import { defineTool, exchange, type Followed, randomId, textOf, UNKNOWN_USAGE } from "@cambium/protocol";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { coreSettings, openSession } from "../src/index.ts";

export const ADMIN = { door: "terminal", sender: "owner", role: "admin" } as const;
export const GUEST = { door: "matrix", sender: "guest", role: "normal" } as const;
export const MODEL = { provider: "test", model: "one" };
const bounds = { canRead: () => true, canWrite: () => true };

export const call = (name, args = {}) => ({ type: "call", id: "same-id", name, arguments: args });
export const say = (text) => ({ type: "text", text });
export const verdict = (verdict, extra = {}) => ({ verdict, by: "test", reason: "Because.", bounds, ...extra });

export function tool(name, run, effects = [{ kind: "write", path: "file" }]) {
  return defineTool({
    name,
    description: name,
    input: z.object({ tag: z.string().optional() }),
    effects: () => effects,
    run: async (input, context) => {
      const output = await run(input, context);
      return typeof output === "object" ? output : { text: output ?? "done" };
    },
  });
}

export const aborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** The real loop and journal around a provider that plays back `script`: texts, block lists, replies or functions. */
export async function rig(script, { tools = [], settings = {}, price, continueTurn, ...overrides } = {}) {
  const journal = overrides.journal ?? (await openJournal());
  const requests = [];
  const provider = {
    describe: async () => ({ window: null, maxInputTokens: null, price }),
    async complete(request, context) {
      requests.push(request);
      const step = script.shift();
      if (step === undefined) throw new Error("The script is used up.");
      const played = typeof step === "function" ? await step(request, context) : step;
      const reply =
        typeof played === "string" ? { blocks: [say(played)] } : Array.isArray(played) ? { blocks: played } : played;
      return { model: request.model, stop: "end", usage: UNKNOWN_USAGE, ...reply };
    },
  };
  const runtime = {
    provider,
    gate: { decide: async () => verdict("allow") },
    settings: { ...z.object(coreSettings).parse(settings), max_tokens: settings.max_tokens },
    system: () => "Be careful.",
    tools: () => tools,
    ports: () => ({}),
    ...overrides,
    journal,
  };
  const session = await openSession(runtime, await journal.create({ cwd: "/project", key: "main" }));
  onTestFinished(session.close);
  await session.configure({ model: MODEL, cwd: "/project" });
  await session.start({ continueTurn });

  const seen: Followed[] = [];
  const submit = (body, origin = ADMIN) => session.submit({ key: randomId(), origin, ...body });
  const send = (body, origin = ADMIN) =>
    exchange(session, session.cursor, { key: randomId(), origin, ...body }, (item) => seen.push(item));
  const entries = async (type) => (await journal.after(session.id, 0)).filter((entry) => entry.type === type);
  return {
    session,
    journal,
    requests,
    seen,
    submit,
    entries,
    ask: (text, origin = ADMIN) => send({ type: "message", content: [say(text)] }, origin),
    command: (line, origin = ADMIN) => send({ type: "command", line }, origin),
    results: async () => (await entries("result")).map((result) => ({ ...result, text: textOf(result.content) })),
    async next(type, after = 0) {
      for await (const item of session.follow(after)) if (item.type === type) return item;
    },
  };
}

/** What the user role said in a request. */
export const heard = (request) =>
  request.messages.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
