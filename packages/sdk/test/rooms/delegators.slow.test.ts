import { readJobs } from "@cambium/jobs/ledger";
import { waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { stdioServer } from "../../../mcp/test/fixtures/servers.ts";
import { HELPER, peerIn } from "./peer.ts";
import { ANN, MENTION, PEER, relationOf, startRig } from "./rig.ts";
import { order } from "./script.ts";
import { openTerminal } from "./terminal.ts";

async function setUp(entry: string | { bot: string } = HELPER, config = {}) {
  const rig = await startRig(() => ({ ...config, matrix: { delegators: [entry], operators: [ANN, HELPER] } }));
  onTestFinished(() => rig[Symbol.asyncDispose]());
  const room = rig.room([ANN, HELPER, PEER], { name: "Site" });
  await room.ask(ANN, `!cd ${rig.scratch.project}`);
  return { rig, room, peer: peerIn(rig, room), jobs: () => readJobs(rig.bot.services.journal, {}) };
}

test("a request is one job in the room's project however often it comes, and only a person approves its calls", async () => {
  const { rig, room, peer, jobs } = await setUp();
  const task = order(["bash", { command: "echo once >> log.txt" }]);
  const [first] = await Promise.all([peer.request("a1", task), peer.request("a1", task)]);
  expect(relationOf(await peer.hears("accept", "a1")).event_id).toBe(first);
  const id = await room.request();
  await room.say(HELPER, `approve ${id}`, MENTION);
  await room.say(HELPER, "!approve-all", MENTION);
  await rig.settled();
  expect(await room.ask(ANN, "!jobs")).toContain("waits for approval");
  await room.say(ANN, `approve ${id}`);
  expect((await peer.hears("result", "a1")).body).toContain('"state":"done"');
  await room.waitForPost(/^Job \S+ is done.*Asked for by: @helper:test, as its job a1/s);
  await rig.settled();
  expect(room.posts().filter(({ body }) => body.includes("Result: [r1]"))).toEqual(peer.heard("result", "a1"));

  await rig.restart();
  await peer.request("a1", task);
  await peerIn(rig, rig.room([ANN, HELPER])).request("a1", task);
  await peer.say("probe", "a1");
  await peer.hears("result", "a1", 3);
  const answers = (await rig.bot.services.journal.after(`${(await jobs())[0]?.id}`, 0)).filter(
    (entry) => entry.type === "answer",
  );
  expect(answers.map(({ origin }) => origin.sender)).toEqual([ANN]);
  expect([rig.scratch.read("log.txt"), (await jobs()).length]).toEqual(["once\n", 1]);
});

test("an entry narrows the tools of doer and reviewer, those of MCP servers included, and can require the review", async () => {
  const entry = { bot: HELPER, tools: ["fs.read", "grep_files"], review: true };
  const servers = { mcp_servers: { s: stdioServer({ tools: ["env"] }) }, mcp_wait_ms: 30_000 };
  const { rig, room, peer, jobs } = await setUp(entry, servers);
  await peer.request("a1", `hunter2-hunter2 ${"long ".repeat(1390)}`);
  const { body } = await peer.hears("result", "a1");
  expect(body).toMatch(/"reviewDue":true.*Cut short. The whole is in job/s);
  expect(body).not.toContain("hunter2");
  await peer.hears("review", "a1");
  expect((await jobs())[0]?.outcome?.text.length).toBeGreaterThan(7000);
  const offered = () => rig.server.requests.map(({ tools }) => tools.map(({ name }) => name).sort());
  expect(offered()[0]).toEqual(["grep_files", "read_file", "recall"]);
  expect(offered().at(-1)).toEqual(["grep_files", "read_file", "recall", "verdict"]);
  await room.ask(ANN, "hello");
  expect(offered().at(-1)?.join()).toMatch(/mcp/);
});

test("what cannot be taken is refused with the reason, and never runs afterwards", async () => {
  const { rig, room, peer, jobs } = await setUp();
  await peerIn(rig, room, PEER).request("stranger", "Count.");
  await peer.request("unverified", "Count.", {}, { verified: false });
  await peer.request("plain", "Count.", {}, { verified: false, encrypted: false });
  await peer.request("late", "Count.", { expires: Date.now() - 1 });
  await peer.request("far", "Count.", { hops: 4 });
  await peer.request("long", "x".repeat(7001));
  await peer.say("cancel", "cancelled");
  await peer.say("probe", "probed");
  const terminal = openTerminal(rig);
  await terminal.connect("Site");
  await peer.request("attached", "Count.");
  await terminal.type("/rc off", /off/);
  await terminal[Symbol.asyncDispose]();
  await rig.restart();
  const reasons = {
    ...{ unverified: "matrix.trusted_keys", plain: "not encrypted", late: "expired", far: "limit is 3" },
    ...{ long: "7001 bytes", cancelled: "cancelled before", probed: "never arrived", attached: "terminal" },
  };
  for (const [job, reason] of Object.entries(reasons)) {
    await peer.request(job, "Count.");
    expect((await peer.hears("refuse", job, 2)).body).toContain(reason);
  }
  expect(peer.heard("refuse", "stranger")[0]?.body).toContain("matrix.delegators");
  expect([await jobs(), rig.server.requests]).toEqual([[], []]);
});

test("a malformed notice is logged, and neither it nor one for another bot reaches the conversation", async () => {
  const { rig, room, peer } = await setUp();
  const before = room.posts().length;
  await room.say(ANN, "[cambium-job v9 request 1] hello", MENTION);
  await peer.say("request", "a1", { hops: "many" }, "Count.");
  await room.say(HELPER, `[cambium-job v1 probe a1] ${PEER}`, MENTION);
  await rig.settled();
  expect(rig.warnings.map(({ message }) => message)).toEqual(Array(2).fill("A malformed notice was ignored."));
  expect(room.posts()).toHaveLength(before);
  await room.ask(ANN, "hello");
  expect(rig.server.requests[0]?.text).not.toContain("cambium-job");
});

test("an active root is a loop, only its requester cancels a job, and a queued job outlasts a restart", async () => {
  const { rig, room, peer, jobs } = await setUp();
  await peer.request("a1", "hang");
  await rig.server.waitForRequest(1);
  await peer.request("a2", "Count.", { root: "a1", hops: 2 });
  expect((await peer.hears("refuse", "a2")).body).toContain("loop");
  await peerIn(rig, room, PEER).say("cancel", "a1");
  await peer.say("cancel", "a1", {}, "", { verified: false });
  await peer.request("a3", "hang");
  expect((await jobs()).map(({ state }) => state)).toEqual(["running", "queued"]);
  await peer.say("cancel", "a1");
  expect((await peer.hears("result", "a1")).body).toContain("Cancelled by @helper:test");

  await rig.server.waitForRequest(2);
  await peer.request("a4", "Count.");
  await rig.restart();
  expect((await peer.hears("result", "a3")).body).toContain('"state":"cancelled"');
  expect((await peer.hears("result", "a4")).body).toContain('"state":"done"');

  await peer.request("a5", "hang");
  await peer.request("a6", "Count.");
  await waitFor(async () => (await jobs()).at(-2)?.state === "running");
  await rig.restart({});
  expect((await peer.hears("result", "a6")).body).toContain("taken out of matrix.delegators");
});

test("the monitor is shown another bot's task as evidence, and a sidebar does not move that bot's job", async () => {
  await using rig = await startRig(() => ({ matrix: { delegators: [HELPER], auto_approve_asks: true } }));
  const [room] = [rig.room([ANN, HELPER]), rig.room([ANN])];
  const peer = peerIn(rig, room);
  await peer.request("a1", order(["bash", { command: "echo doubt > log.txt" }]));
  const id = await room.request();
  const ruling = rig.server.requests.find(({ system }) => system.includes("You rule on one tool call"));
  expect(ruling?.lastText).toMatch(/"approvers_said": \[\],\s+"delegated_task": \[\s+"You are doing/);
  expect(await room.ask(ANN, "!sidebar")).toMatch(/^This continues in private with `@ann:test`\.$/);
  await room.say(ANN, `approve ${id}`);
  await peer.hears("result", "a1");
});

test("a sidebar does not move another bot's job that has yet to be taken up after a restart", async () => {
  const { rig, room, peer } = await setUp();
  rig.room([ANN]);
  await peer.request("a1", "hang");
  await rig.server.waitForRequest(1);
  await peer.request("a2", "Count.");
  await rig.bot.stop();
  // Jobs are taken up on a timer.
  const { setTimeout: real } = globalThis;
  const held = vi
    .spyOn(globalThis, "setTimeout")
    .mockImplementation((run, ms, ...args) => real(run, ms === 0 ? 1e6 : ms, ...args));
  await rig.restart().finally(() => held.mockRestore());
  expect(await room.ask(ANN, "!sidebar")).toMatch(/^This continues in private with `@ann:test`\.$/);
  expect(await room.ask(ANN, "!jobs")).toContain("queued");
});

test("a name in a delegator's tools that selects nothing is warned of at the start", async () => {
  const entry = {
    bot: HELPER,
    tools: ["read_fiel", "fs.read", "git", "mcp__s__env", "mcp__s__evn", "mcp__z__env", "mcp__down__env"],
  };
  const mcp_servers = { s: stdioServer({ tools: ["env"] }), down: { command: "false" } };
  const { rig } = await setUp(entry, { mcp_servers });
  const { facts } = await waitFor(() => rig.warnings.find(({ message }) => message.includes("matrix.delegators")));
  expect(facts).toEqual({ bot: HELPER, names: ["read_fiel", "mcp__s__evn", "mcp__z__env"] });
});

test("a request expires by the homeserver's clock, whatever this machine's says", async () => {
  const { rig, peer } = await setUp();
  const there = Date.now() - 3_600_000;
  rig.homeserver.client.now = () => there;
  await peer.request("fresh", "Count.", { expires: there + 1 });
  await peer.request("late", "Count.", { expires: there - 1 });
  await peer.hears("result", "fresh");
  expect((await peer.hears("refuse", "late")).body).toContain("expired");
});
