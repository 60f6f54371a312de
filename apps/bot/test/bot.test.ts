import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { stage, TOKEN } from "./stage.ts";

test("a posted message is answered once, shows in the metrics, and SIGTERM lets the next turn finish", async () => {
  await using staged = await stage([
    { calls: [{ name: "read_file", arguments: { path: "missing.txt" } }] },
    "One.",
    { text: "Two.", fault: { type: "hang" } },
  ]);
  const bot = await staged.start();

  expect(await bot.ask("a", "Hello", { id: "m1" })).toBe("One.");
  expect(await (await bot.post({ chatId: "a", content: "Hello", id: "m1" })).json()).toMatchObject({
    status: "duplicate",
  });
  expect((await (await bot.get("/metrics")).text()).split("\n")).toEqual(
    expect.arrayContaining([
      'cambium_queue_pending{direction="inbound"} 0',
      'cambium_queue_dead_letter{direction="inbound"} 0',
      'cambium_queue_arrived_total{status="duplicate"} 1',
      'cambium_turns_total{status="done"} 1',
      "cambium_tools_failure_rate 1",
      "cambium_scheduler_max_delay_ms 0",
      "cambium_mcp_failure_rate 0",
      'cambium_heartbeat_scope_sent_total{scope="delivery"} 0',
      'cambium_heartbeat_scope_skipped_total{scope="delivery"} 0',
      "cambium_mcp_reload_total 0",
    ]),
  );

  await bot.post({ chatId: "a", content: "Again", id: "m2" });
  await staged.server.waitForRequest(3);
  const exited = bot.kill("SIGTERM");
  await waitFor(async () => (await bot.get("/health/ready")).status === 503);
  expect((await bot.get("/health/live")).status).toBe(200);
  expect((await bot.post({ chatId: "a", content: "Late" })).status).toBe(503);
  staged.server.release();
  expect(await exited).toMatchObject({ code: 0, stdout: "" });
  expect(bot.stderr).not.toContain(TOKEN);

  const replies = await (await staged.start()).replies("a");
  expect(replies.map(({ replyTo, content }) => [replyTo, content])).toEqual([
    ["m1", "One."],
    ["m2", "Two."],
  ]);
  expect(staged.server.requests).toHaveLength(3);
});

test("with no channel it chats on the console, and ends with its input", async () => {
  await using staged = await stage(["Hi."], { config: { webhook: { enabled: false } } });
  expect(await staged.run([], { stdin: "Hello\n" })).toMatchObject({ code: 0, stdout: "Hi.\n" });
});
