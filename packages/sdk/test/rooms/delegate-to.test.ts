import { requireJob } from "@cambium/jobs/ledger";
import { UNKNOWN_USAGE as usage } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { BOT } from "./homeserver.ts";
import { HELPER, peerIn, RESULT } from "./peer.ts";
import { ANN, GUS, MENTION, PEER, relationOf, startRig } from "./rig.ts";
import { order } from "./script.ts";

const matrix = {
  delegates: { helper: { bot: HELPER, channel: "!0:test" }, absent: { bot: PEER, channel: "!0:test" } },
  trusted_keys: { [HELPER]: "key" },
  operators: [ANN],
  room_id: "!0:test",
};

/** The journal's poll is what makes a job look at the clock. */
function pass(minutes: number): void {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  vi.advanceTimersByTime(3000);
}

async function setUp(more = {}, config = {}) {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const rig = await startRig(() => ({ ...config, matrix: { ...matrix, ...more } }));
  onTestFinished(() => rig[Symbol.asyncDispose]());
  const [project, desk] = [rig.room([ANN, HELPER]), rig.room([ANN, GUS])];
  const helper = peerIn(rig, project);
  const ask = (input: object, sender = ANN) =>
    desk.ask(sender, order(["delegate_to", { bot: "helper", task: "Count.", ...input }]), MENTION);
  return {
    ...{ rig, project, desk, helper, ask },
    job: (id: string) => requireJob(rig.bot.services.journal, id),
    ended: async (id: string) => (await desk.waitForPost(new RegExp(`^Job ${id} is .*Task:`, "s"))).body,
    async delegate(input = {}) {
      const id = `${/Job (\S+) is on its way/.exec(await ask(input))?.[1]}`;
      await helper.hears("request", id);
      return id;
    },
  };
}

test("a result and a review that the other bot added come back once, to the room and to its model", async () => {
  const { rig, desk, helper, delegate, ended } = await setUp();
  const task = `@room *${"\u0001".repeat(6990)}*\n`;
  const id = await delegate({ task });
  const [request] = helper.heard("request");
  expect(request?.body.endsWith(`}\n${task}`)).toBe(true);
  expect(request?.content).toMatchObject({ msgtype: "m.notice", "m.mentions": { user_ids: [HELPER] } });
  await helper.say("accept", id);
  expect(await desk.ask(ANN, `!job resume ${id}`)).toContain("cannot be resumed");
  await helper.say("result", id, { ...RESULT, reviewDue: true }, "Three.");
  await helper.say("result", id, { ...RESULT, state: "failed" }, "Too late.");
  expect(await desk.ask(ANN, order(["job_status", { id }]), MENTION)).toMatch(/done, in review.*Three/s);
  for (const verdict of ["approve", "none"]) await helper.say("review", id, { verdict, usage }, "Right.");
  expect(await ended(id)).toMatch(/done, review: approved.*Given to: @helper:test.*> Three\..*> Right\./s);
  await desk.ask(ANN, "thanks", MENTION);
  await rig.settled();
  expect(rig.server.requests.at(-1)?.text).toContain("> Right.");
  expect(rig.server.requests.at(-1)?.text).not.toMatch(/cambium-job|Too late/);
  expect(desk.posts().filter(({ body }) => body.includes("Right."))).toHaveLength(1);
  expect(helper.heard("request")).toHaveLength(1);
});

test("a result counts only from that bot, verified, in that room, and for that job", async () => {
  const { rig, project, helper, delegate, job } = await setUp();
  const id = await delegate();
  await peerIn(rig, project, PEER).say("result", id, RESULT);
  await peerIn(rig, project, ANN).say("result", id, RESULT);
  await peerIn(rig, rig.room([ANN, HELPER])).say("result", id, RESULT);
  await helper.say("result", id, RESULT, "", { verified: false });
  await helper.say("result", id, RESULT, "", { verified: false, encrypted: false });
  await helper.say("result", (await job(id)).parent, RESULT);
  await helper.say("result", id, { ...RESULT, state: "queued" });
  expect((await job(id)).state).toBe("running");
  expect(rig.warnings.filter(({ message }) => /notice was/.test(message))).toHaveLength(7);
});

test("nothing is sent for a guest, in plan mode, past a limit, or to a bot that could not be heard", async () => {
  const config = { normal_chat_tools: ["delegate_to"], jobs: { max_active: 1 } };
  const { rig, desk, helper, ask, delegate } = await setUp({ talker: { enabled: true } }, config);
  expect(await ask({}, GUS)).toContain("only for an operator");
  expect(await ask({ bot: "nobody" })).toContain("helper, absent");
  expect(await ask({ bot: "absent" })).toContain(`${PEER} is not in !0:test`);
  expect(await ask({ task: "漢".repeat(2334) })).toContain("7002 bytes");
  await desk.ask(ANN, "!plan on");
  expect(await ask({})).toContain("plan mode");
  await desk.ask(ANN, "!plan off");
  await delegate({ task: "Deploy with hunter2-hunter2." });
  expect(await ask({})).toContain("jobs.max_active");
  await rig.restart({ matrix: { ...matrix, trusted_keys: {} } });
  expect(await ask({})).toContain("matrix.trusted_keys");
  expect(helper.heard("request").map(({ body }) => body.includes("hunter2"))).toEqual([false]);
});

test("a bot without delegates has no delegate_to", async () => {
  await using rig = await startRig();
  expect(await rig.room([ANN]).ask(ANN, order(["delegate_to", {}]))).toContain("Unknown tool");
});

test("silence is probed after two minutes, or five once accepted, and an unanswered probe makes the job indeterminate", async () => {
  const { helper, delegate, ended, job } = await setUp();
  const [silent, accepted, reviewed] = [await delegate(), await delegate(), await delegate()];
  await helper.say("accept", accepted);
  await helper.say("result", reviewed, { ...RESULT, reviewDue: true }, "Three.");
  pass(2);
  const probe = await helper.hears("probe", silent);
  expect(relationOf(probe).event_id).toBe(helper.heard("request", silent)[0]?.id);
  pass(2);
  expect(await ended(silent)).toMatch(/indeterminate.*not sent again/);
  expect(helper.heard("probe")).toHaveLength(1);
  await helper.say("result", silent, RESULT);
  pass(1);
  await Promise.all([helper.hears("probe", accepted), helper.hears("probe", reviewed)]);
  pass(1);
  await helper.say("accept", accepted);
  pass(1);
  expect(await ended(reviewed)).toMatch(/done, review: no verdict.*Three.*stopped answering/s);
  expect([(await job(silent)).state, (await job(accepted)).state]).toEqual(["indeterminate", "running"]);
  expect(helper.heard("request")).toHaveLength(3);
});

test("a bot that cannot hear asks again instead of giving up", async () => {
  const { rig, helper, delegate, job } = await setUp();
  const id = await delegate();
  await rig.restart();
  await helper.hears("probe", id);
  rig.homeserver.client.unready = () => "The homeserver is down.";
  pass(3);
  await helper.hears("probe", id, 2);
  expect((await job(id)).state).toBe("running");
});

test("a cancel is repeated after a restart, and the other bot's word decides how the job ended", async () => {
  const { rig, desk, helper, delegate, ended, job } = await setUp();
  const [unreceived, finished, forgotten, refused] = [
    await delegate(),
    await delegate(),
    await delegate(),
    await delegate(),
  ];
  await helper.say("accept", forgotten);
  for (const id of [unreceived, finished]) expect(await desk.ask(ANN, `!job cancel ${id}`)).toContain("told to stop");
  await helper.hears("cancel", unreceived);
  await rig.restart();
  await helper.hears("cancel", unreceived, 2);
  for (const id of [unreceived, forgotten, refused]) await helper.say("refuse", id, {}, `${BOT} is not allowed.`);
  await helper.say("result", finished, RESULT, "Three.");
  expect(await ended(refused)).toMatch(/failed.*is not allowed/);
  const states = await Promise.all([unreceived, finished, forgotten].map(async (id) => (await job(id)).state));
  expect(states).toEqual(["cancelled", "done", "indeterminate"]);
  await waitFor(() => desk.posts().filter(({ body }) => body.includes("Task:")).length === 4);
});

test("a request's two minutes are counted on the homeserver's clock", async () => {
  const { rig, helper, delegate } = await setUp();
  rig.homeserver.client.now = () => Date.now() + 3_600_000;
  const before = Date.now();
  const [, expires] = /"expires":(\d+)/.exec((await helper.hears("request", await delegate())).body) ?? [];
  expect(Number(expires) - 3_720_000).toSatisfy((made: number) => made >= before - 50 && made <= Date.now());
});

test("in the room that it shares, a bot leaves alone what an operator says to the other", async () => {
  const { rig, project } = await setUp();
  await project.say(HELPER, "Job 1 asks to run bash", { "org.cambium.request": "0a1b2c3d" });
  await project.say(ANN, `${HELPER}: /cd /somewhere`);
  await project.say(ANN, "approve 0a1b2c3d");
  expect(await project.ask(ANN, "approve ffffffff")).toMatch(/^No such request/);
  await rig.settled();
  expect([project.posts().length, rig.server.requests.length]).toEqual([1, 0]);
});
