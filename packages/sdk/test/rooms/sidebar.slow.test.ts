import { waitFor } from "@cambium/testkit";
import { afterAll, expect, test } from "vitest";
import { ANN, GUS, inThread, MENTION, type Room, startRig } from "./rig.ts";
import { order } from "./script.ts";

const rig = await startRig();
const { scratch, server } = rig;
afterAll(() => rig[Symbol.asyncDispose]());

const write = (path: string): [string, object] => ["write_file", { path, content: "x" }];

async function stage(more: object = {}) {
  const [shared, own] = [rig.room([ANN, GUS]), rig.room([ANN])];
  const config = { ...more, matrix: { sidebar_room: own.id } };
  await rig.restart(config);
  await shared.ask(ANN, `!cd ${scratch.project}`);
  const start = async (task: string, where = {}): Promise<string> =>
    `${/Job (\S+) is queued/.exec(await shared.ask(ANN, `!job start ${task}`, where))?.[1]}`;
  return { shared, own, config, start };
}

async function promptIn(room: Room): Promise<string> {
  await room.ask(ANN, "what came of it?", MENTION);
  return `${server.requests.findLast(({ lastText }) => lastText.includes("what came of it?"))?.text}`;
}

test("a job's requests, activity and result move to the sidebar, and the shared room's model never reads the result", async () => {
  const { shared, own, start } = await stage();
  const job = await start(order(write("moved.txt"), write("second.txt")));
  const waiting = await shared.request();
  const thread = inThread(await shared.say(GUS, "another matter"));
  const stays = await start("say: in the thread", thread);
  expect(await shared.ask(ANN, "Let's take this offline")).toMatch(new RegExp(`now report: ${job}\\.$`));

  expect(await own.request()).toBe(waiting);
  expect(await shared.ask(ANN, `approve ${waiting}`)).toContain("No such request");
  const before = shared.posts().length;
  expect(await own.ask(ANN, "!jobs")).toContain(job);
  await own.ask(ANN, "!approve-all");
  await own.waitForPost(new RegExp(`^Job ${job} is done.*Report`, "s"));
  await shared.waitForPost(new RegExp(`^Job ${stays} is done`));
  expect(["moved.txt", "second.txt"].map(scratch.exists)).toEqual([true, true]);
  expect(own.posts().some(({ body }) => body.includes("write_file ×2"))).toBe(true);
  expect(shared.posts().slice(before)).toHaveLength(1);
  expect(await promptIn(own)).toContain("Created");
  expect(await promptIn(shared)).toContain("Its result will not come here");
  expect(await shared.ask(ANN, order(["job_status", { id: job, wait: true }]), MENTION)).toContain("in private");
  expect(await promptIn(shared)).not.toContain("Created");
});

test("a moved job stays moved through a restart, and its result is kept from a room that someone has joined", async () => {
  const { shared, own, config, start } = await stage();
  await start("hang");
  await waitFor(() => server.requests.at(-1)?.lastText.includes("delegated job"));
  const job = await start(order(write("late.txt")));
  await shared.ask(ANN, "!sidebar");
  const before = shared.posts().length;
  await rig.restart(config);
  const request = await own.request();

  own.members.push({ id: GUS, name: "GUS", membership: "join" });
  await own.say(ANN, `approve ${request}`);
  await own.waitForPost(/are withheld/);
  await waitFor(async () => (await promptIn(own)).includes(`Job ${job} is done. Read its report with job_status.`));
  expect(await promptIn(own)).not.toContain("Created");
  expect(JSON.stringify(own.posts())).not.toContain("Created");

  own.members.pop();
  await own.waitForPost(new RegExp(`^Job ${job} is done.*Created`, "s"));
  expect(shared.posts()).toHaveLength(before);
});

test("a moved job that stopped at a limit is resumed from the sidebar, in its own project", async () => {
  const { shared, own, start } = await stage({ jobs: { doer: { max_turns: 1 } } });
  const job = await start(order(write("limit.txt")));
  await shared.ask(ANN, "!sidebar");
  await own.say(ANN, `approve ${await own.request()}`);
  await own.waitForPost(new RegExp(`^Job ${job} is incomplete.*!job resume`, "s"));
  const before = shared.posts().length;
  const next = /as job (\S+)\./.exec(await own.ask(ANN, `!job resume ${job}`))?.[1];
  await own.waitForPost(new RegExp(`^Job ${next} is done`));
  expect(shared.posts().slice(before)).toMatchObject([{ body: expect.stringContaining("in this room's project") }]);
});
