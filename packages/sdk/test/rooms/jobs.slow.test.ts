import { waitFor } from "@cambium/testkit";
import { afterAll, expect, test } from "vitest";
import { ANN, BEN, GUS, MENTION, type Room, startRig } from "./rig.ts";
import { order } from "./script.ts";

const rig = await startRig((scratch) => {
  scratch.write("vault/schema.md", "# Vault");
  const talker = {
    ...{ enabled: true, model: "quick", reasoning_effort: "low" },
    ...{ context_edit: { enabled: true, retain_turns: 3 }, context_vault: scratch.path("vault") },
  };
  return { permissions: { "write_file(forbidden.txt)": "deny" }, matrix: { model: "strong", talker } };
});
const { scratch, server } = rig;
afterAll(() => rig[Symbol.asyncDispose]());

const write = (path: string): [string, object] => ["write_file", { path, content: "x" }];

async function delegate(room: Room, task: string, more: object = {}): Promise<string> {
  const answer = await room.ask(ANN, order(["delegate", { task, ...more }]), MENTION);
  expect(answer).toMatch(/Job \S+ is queued/);
  return `${/Job (\S+) is queued/.exec(answer)?.[1]}`;
}

async function projectRoom(members: string[], name?: string): Promise<Room> {
  const room = rig.room(members, { name });
  await room.ask(ANN, `!cd ${scratch.project}`);
  return room;
}

test("the talker only reads, with its own model and policy, and stays free while the doer works in another room's project", async () => {
  const [site, room] = [await projectRoom([ANN], "Site"), rig.room([ANN])];
  expect(await room.ask(ANN, order(write("talker.txt")))).toContain('Unknown tool "write_file"');
  expect(await room.ask(ANN, "!status")).toMatch(/quick.*vault.*last 3 turns/s);
  expect(await room.ask(ANN, "!effort")).toContain("low");
  await room.ask(ANN, "!effort max");
  expect(await room.ask(ANN, order(["delegate", { task: "x", room: "nowhere" }]))).toContain("in no room");

  const job = await delegate(room, order(write("doer.txt")), { room: "site" });
  const id = await room.request();
  expect(await room.ask(ANN, "still there?")).toBe("Heard: still there?");
  expect(await site.ask(ANN, "!jobs")).toContain(job);
  await room.ask(ANN, "!clear");
  await room.say(ANN, `approve ${id}`);
  await room.waitForPost(new RegExp(`^Job ${job} is done.*Report`, "s"));
  expect(scratch.exists("doer.txt")).toBe(true);
  await room.ask(ANN, "thanks");
  await rig.settled();
  expect(room.posts().filter(({ body }) => body.includes("Report:"))).toHaveLength(1);

  const doer = server.requests.find(({ text }) => text.includes("delegated job"));
  expect(doer?.model).toBe("strong");
  expect(doer?.raw).not.toMatch(/"effort"|send_room_file/);
  expect(server.requests.at(-1)?.model).toBe("quick");
});

test("approve-all covers one job's eligible requests, while its operator is in the room and until it is revoked", async () => {
  const room = await projectRoom([ANN, BEN, GUS]);
  expect(await room.ask(ANN, "!approve-all")).toContain("no active job");
  const secret: [string, object] = ["read_file", { path: ".env" }];
  scratch.write(".env", "A=1");
  const job = await delegate(
    room,
    order(write("a.txt"), write("../b.txt"), write("forbidden.txt"), secret, write("c.txt"), secret, write("d.txt")),
  );
  await room.request();
  const other = await delegate(room, order(write("other.txt")));
  expect(await room.ask(GUS, `!approve-all ${job}`)).toContain("Only an operator");
  expect(await room.ask(ANN, "!approve-all")).toContain("name one");
  expect(await room.ask(ANN, `!approve-all status ${job}`)).toContain("no blanket approval");

  await room.ask(BEN, `/approve-all ${job}`);
  const credential = await room.request(2);
  await room.waitForPost(/touches credentials/);
  expect(["a.txt", "../b.txt", "forbidden.txt"].map(scratch.exists)).toEqual([true, true, false]);
  expect(await room.ask(ANN, `!approve-all status ${job}`)).toContain(BEN);
  const { journal } = rig.bot.services;
  const answers = (await journal.after(job, 0)).filter((entry) => entry.type === "answer");
  expect(answers.map(({ origin }) => origin.sender)).toEqual([BEN, BEN]);

  room.members = room.members.filter(({ id }) => id !== BEN);
  await room.say(ANN, `deny ${credential}`);
  await room.request(3);
  expect(scratch.exists("c.txt")).toBe(false);
  await room.ask(ANN, `!approve-all ${job}`);
  const again = await room.request(4);
  await room.ask(ANN, `!approve-all off ${job}`);
  await room.say(ANN, `deny ${again}`);
  await room.request(5);
  await room.ask(ANN, `!approve-all ${job}`);

  await room.request(6);
  expect(["d.txt", "other.txt"].map(scratch.exists)).toEqual([true, false]);
  expect(await room.ask(ANN, `!approve-all status ${job}`)).toContain("not an active job");
  await room.ask(ANN, `!job cancel ${other}`);
  await room.waitForPost(new RegExp(`^Job ${other} is cancelled.*Task`, "s"));
});

test("a restart takes up a queued job, whose request waits overnight if asked to", async () => {
  const config = { approval_timeout_sec: 0.05, jobs: { doer: { max_turns: 1 } } };
  await rig.restart(config);
  const room = await projectRoom([ANN]);
  const running = await delegate(room, "hang");
  await waitFor(() => server.requests.at(-1)?.lastText.includes("delegated job"));
  const queued = await delegate(room, order(write("night.txt")), { overnight: true });
  await rig.restart(config);
  await room.waitForPost(new RegExp(`^Job ${running} is cancelled.*Task`, "s"));
  const id = await room.request();
  await room.ask(ANN, "take your time");
  await room.ask(ANN, "!status");
  await room.say(ANN, `approve ${id}`);
  await room.waitForPost(new RegExp(`^Job ${queued} is incomplete.*!job resume`, "s"));
  expect(scratch.exists("night.txt")).toBe(true);

  const next = /as job (\S+)\./.exec(await room.ask(ANN, `!job resume ${queued}`))?.[1];
  await room.waitForPost(new RegExp(`^Job ${next} is done`));
  expect(server.requests.at(-1)?.model).not.toBe("quick");
});

test("a job's request waits no longer than jobs.approval_timeout_sec", async () => {
  await rig.restart({ jobs: { approval_timeout_sec: 0.05 } });
  const room = await projectRoom([ANN]);
  const id = await delegate(room, order(write("late.txt")));
  await room.waitForPost(new RegExp(`^Job ${id} is (done|incomplete)`));
  expect(server.requests.some(({ text }) => text.includes("nobody answered within 0.05 seconds"))).toBe(true);
  expect(scratch.exists("late.txt")).toBe(false);
});
