import { expect, test } from "vitest";
import { soak } from "../bot/soak.ts";

test("through kills and provider faults, each message is answered once and in order, and no tool runs twice", async () => {
  const report = await soak({ seed: 7, messages: 120, chats: 6, kills: 6 });
  expect(report.problems).toEqual([]);
  expect(report.acknowledged).toBe(108);
  expect(report.killsUnderLoad).toBeGreaterThan(0);
  expect(report.faults).toBeGreaterThan(0);
}, 240_000);
