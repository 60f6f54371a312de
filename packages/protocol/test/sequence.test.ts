import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { createSequence } from "../src/index.ts";

test("a sequence starts each piece when the one before has ended, also in failure", async () => {
  const { run, settled } = createSequence();
  const first = Promise.withResolvers<never>();
  const started: string[] = [];
  const failing = run(() => {
    started.push("first");
    return first.promise;
  });
  const following = run(async () => started.push("second"));
  await tick();
  expect(started).toEqual(["first"]);

  first.reject(new Error("broken"));
  await settled();
  expect(started).toEqual(["first", "second"]);
  await expect(failing).rejects.toThrow("broken");
  expect(await following).toBe(2);
});
