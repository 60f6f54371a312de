import { openJournal } from "@cambium/journal";
import {
  type Change,
  type Content,
  callsOf,
  type EntryBody,
  type Journal,
  type Json,
  type Message,
  type ReplyBlock,
  replay,
  UNKNOWN_USAGE,
  validateEdit,
} from "@cambium/protocol";
import { type Reply, startModelServer, WIRES } from "@cambium/testkit";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { IMAGE, Rig } from "./rig.ts";

const PROVIDERS = ["anthropic", "openai", "openai_compatible", "ollama"];

const text = fc.oneof(
  fc.constantFrom("", " ", "\n\t", "\u00a0", "half \ud83d", "\ude00 half", "\\ud83d", '"}]}', "\0", "😀", "word "),
  fc.string({ unit: "grapheme", maxLength: 12 }),
);
const id = fc.constantFrom(
  "",
  "read:0",
  "read:0",
  "call_1",
  "functions.read:0",
  "c00000003",
  "a b/\ud83d",
  "x".repeat(90),
);
const name = fc.constantFrom("read", "a.b", "", "n".repeat(80), "é \ud83d");
const content = fc.array(
  fc.oneof(
    { weight: 3, arbitrary: text.map((value): Content => ({ type: "text", text: value })) },
    fc.constantFrom<Content>(IMAGE, { ...IMAGE, blob: "lost" }, { ...IMAGE, mediaType: "image/bmp" }),
  ),
  { maxLength: 3 },
);
const input = fc.dictionary(text, text, { maxKeys: 2 });
const foreign = fc.constantFrom<Json>(null, "x", { anthropic: { signature: "forged" } }, { responses: { id: "rs_1" } });
const block = fc.oneof(
  fc.record({ type: fc.constantFrom("text" as const, "thinking" as const), text, data: foreign }),
  fc.record({ type: fc.constant("opaque" as const), data: foreign }),
  fc.record({ type: fc.constant("call" as const), id, name, arguments: input, data: foreign }),
);
const scripted = fc.record(
  {
    text,
    thinking: fc.constantFrom("", "Let me see."),
    redactedThinking: fc.boolean(),
    calls: fc.array(fc.record({ id, name, arguments: fc.oneof(input, fc.constant('{"path":"cut')) }), { maxLength: 3 }),
    stop: fc.constantFrom("end", "end", "length", "pause", "refusal"),
  },
  { requiredKeys: [] },
);

const action = fc.oneof(
  fc.record({ do: fc.constant("say"), content }),
  fc.record({ do: fc.constant("note"), text }),
  { weight: 4, arbitrary: fc.record({ do: fc.constant("ask"), reply: scripted, result: fc.option(content) }) },
  fc.record({ do: fc.constant("import"), blocks: fc.array(block, { maxLength: 4 }) }),
  fc.record({ do: fc.constant("switch"), provider: fc.constantFrom(...PROVIDERS), model: fc.constantFrom("a", "b") }),
  fc.record({
    do: fc.constant("edit"),
    picks: fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
    as: fc.nat(2),
    text,
  }),
);
type Action = typeof action extends fc.Arbitrary<infer Value> ? Value : never;

/** Returns whether the edit was one that the validator allows. */
function edit(chat: Rig, { picks, as, text }: Extract<Action, { do: "edit" }>): boolean {
  const labels = chat.messages.flatMap((message) =>
    [message, ...(message.role === "assistant" ? callsOf(message.blocks) : [])].map(({ label }) => label),
  );
  const targets = [...new Set(picks.map((pick) => labels[pick % labels.length] ?? ""))];
  const forms: Change["as"][] = [undefined, { kind: "text", text }, { kind: "note", label: chat.label("n"), text }];
  const entry = { type: "edit" as const, reason: "test", changes: [{ targets, as: forms[as] }] };
  try {
    validateEdit(chat.messages, entry);
  } catch {
    return false;
  }
  chat.append(entry);
  return true;
}

/** The view that another process would get by reading these entries back from SQLite. */
async function resumed(journal: Journal, entries: readonly EntryBody[]): Promise<readonly Message[]> {
  const owner = await journal.own((await journal.create({ cwd: "/" })).id);
  const head = (await owner.append(entries))?.at(-1)?.id ?? "";
  await owner.release();
  return (await replay(journal.branch(head))).messages;
}

test.for(WIRES)(
  "any history is a valid request on the %s wire, and extends the one before",
  async (wire) => {
    let next: Reply = {};
    await using server = await startModelServer({ script: () => next });
    const journal = await openJournal();
    onTestFinished(() => journal.close());
    let extensions = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(action, { minLength: 6, maxLength: 16 }), async (actions) => {
        const chat = new Rig(server, wire, {});
        const home = chat.model;
        let unbroken = false;
        const ask = async (reply: Reply, result: Content[] | null): Promise<void> => {
          next = reply;
          const [before, count] = [[...chat.entries], server.requests.length];
          await chat.ask({}, result);
          expect(server.requests.slice(count).map(({ refusal }) => refusal)).toEqual([undefined]);
          if (unbroken) expect(chat.sent.divergence).toBeUndefined();
          extensions += Number(unbroken);
          unbroken = true;
          if (reply.text !== "last" || before.length === 0) return;
          // The cached encoding is the one that a new process would make.
          const { raw } = chat.sent;
          await chat.ask({ messages: await resumed(journal, before) });
          expect(chat.sent.raw).toBe(raw);
        };

        for (const step of actions) {
          if (step.do === "say") chat.say(...step.content);
          if (step.do === "note") chat.append({ type: "note", label: chat.label("n"), text: step.text });
          if (step.do === "ask") await ask(step.reply, step.result);
          if (step.do === "edit" && edit(chat, step)) unbroken = false;
          if (step.do === "switch") [chat.model, unbroken] = [{ provider: step.provider, model: step.model }, false];
          if (step.do !== "import") continue;
          const blocks = step.blocks.map(
            (each): ReplyBlock => (each.type === "call" ? { ...each, label: chat.label("r") } : each),
          );
          const model = { provider: "elsewhere", model: "other" };
          chat.append({
            type: "reply",
            label: chat.label("m"),
            model,
            blocks,
            stop: "interrupted",
            usage: UNKNOWN_USAGE,
          });
        }
        unbroken &&= chat.model === home;
        chat.model = home;
        await ask({ text: "last" }, null);
      }),
      { seed: 20_261_225 + WIRES.indexOf(wire), numRuns: 25 },
    );
    expect(extensions).toBeGreaterThan(25);
  },
  120_000,
);
