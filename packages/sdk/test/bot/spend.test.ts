import { expect, onTestFinished, test, vi } from "vitest";
import { startRig } from "./rig.ts";

const costly = () => ({ text: "ok", usage: { input: 900, output: 100 } });

test("a sender, a chat and the bot each stop at their daily tokens, through a restart, until the next day", async () => {
  const daily_limits = { sender: { max_tokens: 1000 }, chat: { max_tokens: 2000 }, bot: { max_tokens: 3000 } };
  await using rig = await startRig(costly, { config: { daily_limits } });
  expect(await rig.ask("hi", { sender: "x" })).toBe("ok");
  expect(await rig.ask("hi", { sender: "x", chat: "b" })).toContain("daily_limits.sender.max_tokens");
  expect(await rig.ask("task", { sender: "y", door: "scheduler", isolated: true })).toBe("ok");
  expect(await rig.ask("hi", { sender: "z" })).toContain("daily_limits.chat.max_tokens");
  expect(await rig.ask("hi", { sender: "z", chat: "b" })).toBe("ok");
  await rig.restart();
  expect(await rig.ask("hi", { sender: "w", chat: "c" })).toContain("daily_limits.bot.max_tokens");
  expect(rig.server.requests).toHaveLength(3);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 25 * 3_600_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  expect(await rig.ask("hi", { sender: "x" })).toBe("ok");
});

test("a daily cost limit goes by the model's price, and refuses a model that has none", async () => {
  const daily_limits = { chat: { max_cost: 0.001 } };
  await using rig = await startRig(costly, { config: { daily_limits } });
  expect(await rig.ask("hi")).toContain("needs a price");
  const models = [{ id: "scripted", price: { input: 1, output: 1 } }];
  await rig.restart({ config: { daily_limits, models } });
  expect(await rig.ask("hi")).toBe("ok");
  expect(await rig.ask("hi")).toContain("daily limit of $0.001");
});

test.each(["sender", "bot"])("daily_limits.%s.max_cost follows its payer from chat to chat", async (payer) => {
  const models = [{ id: "scripted", price: { input: 1, output: 1 } }];
  await using rig = await startRig(costly, { config: { daily_limits: { [payer]: { max_cost: 0.001 } }, models } });
  expect(await rig.ask("hi", { sender: "x" })).toBe("ok");
  expect(await rig.ask("hi", { sender: "x", chat: "b" })).toContain(`daily_limits.${payer}.max_cost`);
  expect((await rig.ask("hi", { sender: "y" })) === "ok").toBe(payer === "sender");
});
