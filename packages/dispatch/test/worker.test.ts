import { setImmediate } from "node:timers/promises";
import { openDatabase } from "@cambium/journal";
import { expect, onTestFinished, test } from "vitest";
import { admit } from "../src/queue/admission.ts";
import { finishRow } from "../src/queue/rows.ts";
import { QUEUE_TABLES } from "../src/queue/schema.ts";
import { queueSettings } from "../src/queue/settings.ts";
import { createWorker } from "../src/queue/worker.ts";

/** A message waits in each of five chats. A turn lasts until the test ends it. */
async function rig(settings) {
  const db = await openDatabase(":memory:", [QUEUE_TABLES]);
  const bus = queueSettings.bus.parse(settings);
  for (const chat of "abcde") admit(db, bus, chat, { id: "1" }, "free");
  const turns = new Map();
  async function take(row) {
    await new Promise((end) => turns.set(row.chat, end));
    finishRow(db, row);
  }
  const worker = createWorker({ bus, db }, { take }, {});
  onTestFinished(worker.stop);
  worker.start();
  /** The chats that have been given a turn, after each of the next rounds of the event loop. */
  async function rounds(count) {
    const seen = [];
    while (seen.length < count) seen.push(await setImmediate().then(() => [...turns.keys()].join("")));
    return seen;
  }
  return { turns, rounds };
}

test("the event loop gets a round after every batch_size turns that are started", async () => {
  const { rounds } = await rig({ batch_size: 2 });
  expect(await rounds(3)).toEqual(["ab", "abcd", "abcde"]);
});

test("a chat beyond max_concurrent_turns waits until a turn ends", async () => {
  const { turns, rounds } = await rig({ max_concurrent_turns: 2 });
  expect((await rounds(5)).at(-1)).toBe("ab");
  turns.get("b")();
  expect((await rounds(5)).at(-1)).toBe("abc");
});
