import { expect, test } from "vitest";
import { stage, TOKEN } from "./stage.ts";

test("the webhook refuses what is too large, too deep or too frequent, and goes on answering", async () => {
  await using staged = await stage(() => "Here.", { config: { bus: { per_chat_rate_limit_max: 2 } } });
  const bot = await staged.start();
  const message = (rest: string): string => `{"chatId": "a", "content": "Hello"${rest}}`;
  const deep = `${"[".repeat(400_000)}${"]".repeat(400_000)}`;
  const cases = [
    [message(`, "metadata": "${"x".repeat(1e6)}"`), 413, "webhook.max_body_bytes"],
    [message(`, "metadata": ${deep}`), 400, "at most 32 levels"],
    [message(`, "id": ${deep}`), 400, "256 characters"],
    [message(`, "unknown": ${deep}`), 202, ""],
    [message(""), 202, ""],
    [message(""), 429, "per_chat_rate_limit_max"],
  ] as const;
  for (const [body, status, reason] of cases) {
    const response = await fetch(bot.webhook, { method: "POST", headers: { authorization: `Bearer ${TOKEN}` }, body });
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(reason)]);
  }
  expect((await bot.post({ chatId: "b", content: "Hello" })).status).toBe(202);
  await expect.poll(() => bot.replies("b"), { timeout: 30_000 }).toMatchObject([{ content: "Here." }]);
});
