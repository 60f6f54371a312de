import { expect, test } from "vitest";
import { echo, startRig } from "./rig.ts";

test("a message is answered in its chat, and the conversation outlives a restart", async () => {
  await using rig = await startRig(echo);
  expect(await rig.ask("one")).toContain("one");
  await rig.restart();
  expect(await rig.ask("two")).toContain("two");
  expect(rig.server.requests.at(-1)?.text).toContain("one");
  expect(rig.posts).toHaveLength(2);
});
