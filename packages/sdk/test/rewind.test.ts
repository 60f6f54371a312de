import { createScratch, startModelServer } from "@cambium/testkit";
import { expect, test } from "vitest";
import { createSession } from "../src/index.ts";

test("rewinding to before a plan was approved returns to plan mode, and undoing that leaves it", async () => {
  const exit = { calls: [{ name: "exit_plan_mode", arguments: { plan: "Write a." } }] };
  await using server = await startModelServer({ script: [exit, "Done."] });
  await using scratch = createScratch({ git: false });
  const env = scratch.env({ server });
  await using session = await createSession({ cwd: scratch.project, env, plan: true, approve: () => true });
  const planning = (): boolean => session.host.policy.status(session.port.context).planning;
  await session.turn("Plan it.");
  expect(planning()).toBe(false);
  await session.command("/rewind 1 --yes");
  expect(planning()).toBe(true);
  await session.command("/rewind undo --yes");
  expect(planning()).toBe(false);
});

test("a rewind does not bring back a looser approval mode", async () => {
  await using server = await startModelServer({ script: ["Done."] });
  await using scratch = createScratch({ git: false });
  await using session = await createSession({ cwd: scratch.project, env: scratch.env({ server }) });
  await session.command("/permissions mode allow");
  await session.turn("Hello.");
  await session.command("/permissions mode deny");
  await session.command("/rewind 1 --conversation --yes");
  expect(await session.history()).toEqual([]);
  expect(session.host.policy.status(session.port.context).mode).toBe("deny");
});
