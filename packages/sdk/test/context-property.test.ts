import { openJournal } from "@cambium/journal";
import { passagesOf, replay } from "@cambium/protocol";
import { createScratch, startModelServer, WIRES } from "@cambium/testkit";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { createSession } from "../src/index.ts";
import { edit, filler, isSummaryRequest, PROVIDERS, work, workTool } from "./context-rig.ts";

// For a longer search: VITEST_SEED=7 VITEST_RUNS=50 vitest run context-property
const SEED = Number(process.env.VITEST_SEED ?? 20_250_301);
const RUNS = Number(process.env.VITEST_RUNS ?? 1);
/** Small enough that folds and summaries come within a few turns. */
const CONFIG = {
  context_window: 200_000,
  max_input_tokens: 7000,
  context_edit: { enabled: true, cadence: "always" },
};

const call = fc.record({ tokens: fc.constantFrom(0, 25, 200, 200, 400, 1500), fail: fc.nat(9), pin: fc.nat(19) });
const request = fc.record({ op: fc.constantFrom("drop", "drop", "replace", "keep", "note"), pick: fc.nat() });
const step = fc.record({
  text: fc.constantFrom("", " ", "Looking.", "Half an emoji \ud83d"),
  thinking: fc.constantFrom(undefined, "", "Hm."),
  redactedThinking: fc.boolean(),
  reusedIds: fc.boolean(),
  calls: fc.array(call, { minLength: 1, maxLength: 4 }),
  requests: fc.oneof({ weight: 3, arbitrary: fc.constant([]) }, fc.array(request, { maxLength: 2 })),
});
const action = fc.oneof(
  { weight: 6, arbitrary: fc.record({ do: fc.constant("turn"), steps: fc.array(step, { maxLength: 6 }) }) },
  { weight: 2, arbitrary: fc.record({ do: fc.constant("switch"), wire: fc.constantFrom(...WIRES), pick: fc.nat(1) }) },
  {
    weight: 5,
    arbitrary: fc.record({
      do: fc.constantFrom("compact", "undo", "drop", "pin", "fork", "rewind", "resume", "addTool", "wait"),
      pick: fc.nat(),
    }),
  },
);

const ENDING = ["turn", "drop", "compact", "turn", "undo", "turn"].map((name) => ({ do: name, steps: [], pick: 0 }));
/** Each wire, and the chat wire as the hosts that have rules of their own speak it. */
const STARTS = [
  ...WIRES.map((wire) => ({ wire })),
  { wire: "chat", dialect: "moonshot", provider: "moonshot" },
  { wire: "chat", dialect: "gemini", provider: "google" },
  { wire: "chat", dialect: "mistral", family: "mistral-" },
];

const oneOf = (list, pick) => list[pick % list.length];
const labelsOf = ({ messages }) =>
  messages.flatMap((message) => [message.label, ...Object.keys(message.results ?? {})]);

/** One conversation, which the actions move from model to model and from fork to fork. */
async function conversation({ wire, dialect, provider, family = "" }, cwd) {
  let script = [];
  const tools = [workTool];
  const server = await startModelServer({
    dialects: dialect ? [dialect] : [],
    script: (seen) =>
      isSummaryRequest(seen)
        ? { thinking: "Hm.", text: "So far." }
        : (script.shift()?.() ?? { thinking: "Hm.", text: "Done." }),
  });
  const journal = await openJournal();
  const modelOn = (on, model) => ({
    provider: (on === wire && provider) || PROVIDERS[on],
    model: family + model,
    baseUrl: server.baseUrl(on),
  });
  const open = (key, model) =>
    createSession({
      ...model,
      cwd,
      key,
      journal,
      system: "Work.",
      toolFilter: ["recall"],
      tools,
      maxTurns: 99,
      config: CONFIG,
    });
  let session = await open("first", modelOn(wire, "scripted"));
  let names = 0;
  const context = () => session.port.context;
  const someLabel = (pick) => oneOf(labelsOf(context().state), pick) ?? "r0";
  const someTurnEnd = async (pick) => oneOf(await Array.fromAsync(context().history(["turn_end"])), pick)?.id;

  async function reopen(key) {
    const { model } = context().state.settings;
    await session.close();
    session = await open(key, model);
  }

  function replyOf({ calls, requests, reusedIds, ...said }) {
    const works = calls.map(({ tokens, fail, pin }, at) => ({
      ...work(`w${++names}`, tokens, { fail: fail === 9, pin: pin === 19 && "slot" }),
      // The server derives a Gemini signature from the id, so it would refuse one whose repeated id was made unique.
      ...(reusedIds && dialect !== "gemini" && { id: `read:${at}` }),
    }));
    const edits = requests.map(({ op, pick }) => edit(op, { ids: [someLabel(pick)], text: "In short.", lines: "1" }));
    return { ...said, calls: [...works, ...edits] };
  }

  const actions = {
    async turn({ steps }) {
      script = steps.map((each) => () => replyOf(each));
      expect(await session.turn("Go on.")).toMatchObject({ status: "done" });
    },
    switch: ({ wire: to, pick }) =>
      context().append([{ type: "settings", change: { model: modelOn(to, pick ? "other" : "scripted") } }]),
    compact: async () => expect(await session.command("/compact")).toMatchObject({ status: "done" }),
    undo: async () => expect((await session.command("/context undo")).text).toMatch(/^Undid|nothing to undo/),
    drop: ({ pick }) => session.command(`/context drop ${someLabel(pick)}`),
    pin: ({ pick }) => session.command(`/context pin ${someLabel(pick)}`),
    resume: () => reopen(session.id),
    addTool: () => tools.push({ ...workTool, name: `extra_${tools.length}` }) && reopen(session.id),
    wait: () => vi.setSystemTime(Date.now() + 25 * 3_600_000),
    async fork({ pick }) {
      const from = await someTurnEnd(pick);
      if (from) await reopen((await journal.create({ cwd, from })).id);
    },
    async rewind({ pick }) {
      const to = await someTurnEnd(pick);
      if (to) await context().rewind(to);
    },
  };
  return {
    server,
    context,
    act: (next) => actions[next.do](next),
    async [Symbol.asyncDispose]() {
      await session.close();
      await Promise.all([journal.close(), server.close()]);
    },
  };
}

/** Checks every label on the branch against what was first said, and each result against what the tool made. */
async function expectAllRecalled(context) {
  const tool = context.tools.find(({ name }) => name === "recall");
  const recall = async (id) => (await tool.run({ id }, { session: context, cap: tool.cap })).text;
  for await (const entry of context.history()) {
    for (const { label, text } of passagesOf(entry)) expect(await recall(label)).toBe(text);
    if (entry.type !== "result" || entry.name !== "work") continue;
    const { name, tokens } = JSON.parse(await recall(`${entry.call}.args`));
    expect(await recall(entry.call)).toBe(filler(name, tokens));
  }
}

test("whatever is done to the context, every request is valid, the view replays, and every original is recalled", {
  timeout: 600_000,
}, async () => {
  const scratch = createScratch({ git: false });
  onTestFinished(scratch.remove);
  onTestFinished(() => void vi.useRealTimers());
  const reasons = new Set();
  const wires = new Set();
  for (const [at, start] of STARTS.entries()) {
    const property = fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 14 }), async (actions) => {
      await using talk = await conversation(start, scratch.project);
      for (const next of [...actions, ...ENDING]) {
        await talk.act(next);
        expect(talk.server.refusals).toEqual([]);
        expect(talk.context().state).toEqual(await replay(talk.context().history()));
      }
      await expectAllRecalled(talk.context());
      for await (const { reason } of talk.context().history(["edit"])) reasons.add(reason);
      for (const seen of talk.server.requests) wires.add(seen.wire);
    });
    await fc.assert(property, { seed: SEED + at, numRuns: RUNS, unbiased: true, endOnFailure: true });
  }
  expect([...reasons]).toEqual(expect.arrayContaining(["fold", "model", "summary", "undo", "user"]));
  expect(wires).toEqual(new Set(WIRES));
});
