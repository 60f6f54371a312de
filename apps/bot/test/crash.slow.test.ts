import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const APPEND = { calls: [{ name: "write_file", arguments: { path: "ran.txt", content: "once\n", append: true } }] };

test("after a kill a turn goes on from the journal at once, without its finished tool, ahead of its chat's next", async () => {
  await using bot = await stage([APPEND, { fault: { type: "hang" } }, "first done", "second done"], {
    config: { bus: { max_attempts: 1, processing_timeout_ms: 3_600_000 } },
  });
  const before = await bot.start();
  for (const id of ["first", "second"]) await before.post({ chatId: "a", id, content: id });
  await bot.server.waitForRequest(2);
  await before.kill("SIGKILL");

  const after = await bot.start();
  await after.post({ chatId: "a", id: "first", content: "first" });
  await after.replyTo("a", "second");
  expect(await after.replies("a")).toMatchObject([
    { replyTo: "first", content: "first done" },
    { replyTo: "second", content: "second done" },
  ]);
  expect(bot.server.requests[2].messages).toEqual(bot.server.requests[1].messages);
  const files = globSync(join(bot.scratch.cambiumHome, "workspaces/**/ran.txt"));
  expect(files.map((file) => readFileSync(file, "utf8"))).toEqual(["once\n"]);
});

test("a message whose turn ends the process 25 times is a dead letter, and its chat goes on", async () => {
  await using bot = await stage(({ lastText }) => (lastText.includes("next") ? "fine" : { fault: { type: "hang" } }));
  for (let starts = 1; starts <= 25; starts++) {
    const doomed = await bot.start();
    for (const id of ["poison", "next"]) await doomed.post({ chatId: "a", id, content: id });
    await bot.server.waitForRequest(starts);
    await doomed.kill("SIGKILL");
  }
  const survivor = await bot.start();
  expect(await survivor.replyTo("a", "poison")).toMatch(/could not be answered.*stopped 25 times/);
  expect(await survivor.replyTo("a", "next")).toBe("fine");
  expect(bot.server.requests).toHaveLength(26);
}, 240_000);
