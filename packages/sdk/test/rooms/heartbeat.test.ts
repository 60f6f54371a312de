import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { HeartbeatStatus } from "@cambium/dispatch";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ANN, inThread, startRig } from "./rig.ts";

test("a room has one heartbeat for all its threads, and none once the bot is alone in it", async () => {
  await using rig = await startRig(() => ({ heartbeat: { enabled: true, interval_ms: 20, wake_retry_ms: 5 } }));
  const [kept, left] = [rig.room([ANN]), rig.room([ANN])];
  const root = await kept.say(ANN, "Hello");
  await kept.ask(ANN, "In a thread", inThread(root));
  await left.ask(ANN, "Bye");
  left.members = left.members.filter(({ id }) => id !== ANN);

  const { cwd, figures, on } = rig.bot.services;
  const beaten = new Set<string>();
  on((event) => {
    if (event.type === "followed" && event.item.type === "turn_start" && event.item.origin.door === "heartbeat")
      beaten.add(event.chat.id);
  });
  writeFileSync(join(cwd, "HEARTBEAT.md"), "Check the disk.");
  const status = () => figures.get("heartbeat")?.() as HeartbeatStatus;
  await waitFor(() => status().skips.no_reader && status().scopes.run.sent > 3);
  expect([...beaten]).toEqual([kept.id]);
});
