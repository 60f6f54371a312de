import { createScratch, startModelServer } from "@cambium/testkit";
import { expect, onTestFinished } from "vitest";
import * as z from "zod";
import { createSession, defineTool } from "../src/index.ts";

export const PROVIDERS = { anthropic: "anthropic", responses: "openai", chat: "openai_compatible", ollama: "ollama" };

/** About `tokens` of numbered lines, each of which says whose it is. */
export const filler = (name, tokens) =>
  Array.from({ length: Math.ceil(tokens / 25) }, (_, line) => `body-${name} line ${line + 1} `.padEnd(99, ".")).join(
    "\n",
  );

export const workTool = defineTool({
  name: "work",
  description: "Returns text.",
  input: z.object({ name: z.string(), tokens: z.number(), fail: z.boolean().optional(), pin: z.any().optional() }),
  cap: { max_lines: 5000, max_chars: 500_000 },
  effects: () => [],
  run: async ({ name, tokens, fail, pin }) => ({ text: filler(name, tokens), ok: !fail, pinned: pin }),
});

export const work = (name, tokens = 1000, more = {}) => ({ name: "work", arguments: { name, tokens, ...more } });
export const edit = (op, more = {}) => ({ name: "edit_context", arguments: { op, ...more } });
export const calls = (...made) => ({ calls: made });
export const steps = (count, tokens = 1000, prefix = "s") =>
  Array.from({ length: count }, (_, at) => ({
    text: `Step ${prefix}${at + 1}.`,
    calls: [work(`${prefix}${at + 1}`, tokens)],
  }));
export const isSummaryRequest = ({ system }) => system.startsWith("You summarise");

/** A session against the strict server, which answers summary requests apart from the script. */
export async function rig({ wire = "anthropic", config = {}, window, summarise = () => "SUMMARY", ...options } = {}) {
  const script = [];
  const server = await startModelServer({
    window,
    script(request) {
      const step = isSummaryRequest(request) ? summarise : (script.shift() ?? "Done.");
      return typeof step === "function" ? step(request) : step;
    },
  });
  const scratch = createScratch({ git: false });
  const session = await createSession({
    cwd: scratch.project,
    provider: PROVIDERS[wire],
    model: "scripted",
    baseUrl: server.baseUrl(wire),
    system: "Work.",
    toolFilter: ["recall"],
    tools: [workTool],
    maxTurns: 1000,
    config: { context_window: 200_000, ...config },
    ...options,
  });
  const notices = [];
  void (async () => {
    for await (const event of session.events()) if (event.type === "notice") notices.push(event.text);
  })();
  onTestFinished(async () => {
    await session.close();
    await Promise.all([server.close(), scratch.remove()]);
    expect(
      server.refusals.filter((refusal) => window === undefined || !/too long|context|exceed/i.test(refusal)),
    ).toEqual([]);
  });
  return {
    server,
    session,
    notices,
    /** Runs a turn and resolves to its last request. */
    async turn(text, ...replies) {
      script.push(...replies);
      await session.turn(text);
      return server.requests.at(-1);
    },
    summaries: () => server.requests.filter(isSummaryRequest),
    edits: async () => (await Array.fromAsync(session.port.context.history(["edit"]))).map(({ reason }) => reason),
  };
}
