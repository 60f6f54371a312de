import { readJob } from "@cambium/jobs/ledger";
import { waitFor } from "@cambium/testkit";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { ANN, GUS, inThread, MENTION, type Room, relationOf, startRig } from "./rig.ts";
import { order, PNG } from "./script.ts";

const ON = { provider_web_search: true, matrix: { room_consultation: true } };
const rig = await startRig(() => ON);
const { scratch, server, homeserver } = rig;
afterAll(() => rig[Symbol.asyncDispose]());
afterEach(() => vi.restoreAllMocks());

const askRoom = (room: string, question: string, thread?: string): [string, object] => [
  "ask_room",
  { room, question, thread },
];
const attempt = (from: Room, ...call: Parameters<typeof askRoom>) => from.ask(ANN, order(askRoom(...call)), MENTION);
const jobOf = (id: string) => readJob(rig.bot.services.journal, id);
const sent = (question: string) =>
  server.requests.filter(({ system, text }) => system.includes("from a snapshot") && text.endsWith(`\n${question}`));
const reached = (question: string) => waitFor(() => sent(question)[0], { what: question });

async function consult(from: Room, to: Room, question: string): Promise<string> {
  const answer = await attempt(from, to.id, question);
  expect(answer).toMatch(/Job \S+ is queued/);
  return `${/Job (\S+)/.exec(answer)?.[1]}`;
}

async function promptIn(room: Room, where = {}): Promise<string> {
  await room.ask(ANN, "go on", { ...MENTION, ...where });
  return `${server.requests.findLast(({ lastText }) => lastText.includes("\ngo on\n"))?.text}`;
}

test("the destination's model answers from its text alone, and both rooms and both histories get question and answer", async () => {
  const [from, to] = [rig.room([ANN, GUS]), rig.room([ANN], { name: "Garden" })];
  scratch.write("notes.txt", "fact file");
  homeserver.media.set("mxc://test/picture", PNG);
  await to.ask(ANN, `!cd ${scratch.project}`);
  await to.ask(ANN, "!model gardener");
  await to.ask(ANN, "a.png", { msgtype: "m.image", url: "mxc://test/picture" });
  await to.ask(ANN, order(["read_file", { path: "notes.txt" }]));
  await to.ask(ANN, "fact said");
  const thread = inThread(await from.say(GUS, "fact elsewhere"));
  const said = await from.ask(ANN, order(askRoom("garden", "what grows")), { ...MENTION, ...thread });
  const id = `${/Job (\S+)/.exec(said)?.[1]}`;

  const answer = "About what grows: fact file, fact file, fact said, fact said";
  const back = await from.waitForPost(/has an answer/);
  expect(back.body).toBe(`Job ${id} has an answer from \`Garden\`:\n> ${answer}`);
  for (const post of [back, await from.waitForPost(/asks `Garden`:\n> what grows/)])
    expect(relationOf(post).rel_type).toBe("m.thread");
  await to.waitForPost(/has an answer/);
  expect(to.posts().slice(-2)).toMatchObject([
    { body: `Job ${id} asks this conversation for \`${ANN}\`:\n> what grows` },
    { body: expect.stringContaining(answer) },
  ]);
  const [request, second] = sent("what grows");
  expect([request?.model, second]).toEqual(["gardener", undefined]);
  expect(request?.raw).not.toMatch(/"tools"|web_search|base64/);

  expect(await promptIn(to)).toMatch(/fact said.*\nwhat grows\n.*About what grows/s);
  expect(server.requests.at(-1)?.raw).toContain("web_search_2");
  await waitFor(async () => (await promptIn(from, thread)).includes(answer));
  expect(await promptIn(from, thread)).not.toContain("notes.txt");
  expect(await to.ask(ANN, "!jobs")).toContain(`${id}  done  what grows`);
  expect(await to.ask(ANN, `!job resume ${id}`)).toContain("cannot be resumed");

  await rig.restart();
  const job = await jobOf(id);
  const kept = await rig.bot.services.journal.getBlob(`${job?.spec.external?.data}`);
  expect(request?.text).toContain(Buffer.from(kept).toString());
  expect(job?.outcome).toMatchObject({ text: answer, usage: { input_tokens: request?.usage.input } });
});

test("a destination is named by its directory or a thread's event, and a name that is unclear is refused", async () => {
  const [from, to, twin] = [rig.room([ANN]), rig.room([ANN], { name: "Twin" }), rig.room([ANN], { name: "twin" })];
  scratch.write("orchard/a.txt", "");
  await to.ask(ANN, `!cd ${scratch.path("orchard")}`);
  const root = await to.say(ANN, "fact root");
  const inner = await to.say(ANN, "fact inner", inThread(root));
  await to.ask(ANN, "fact top");
  await rig.settled();

  await attempt(from, scratch.path("orchard"), "by directory");
  expect((await from.waitForPost(/About by directory/)).body).not.toContain("inner");
  await attempt(from, to.id, "in a thread", inner);
  const post = await to.waitForPost(/About in a thread.*fact inner/);
  expect([post.body.includes("fact top"), relationOf(post).event_id]).toEqual([false, root]);
  await attempt(from, twin.id, "of nothing");
  expect((await reached("of nothing")).text).toContain("holds no messages");
  expect(sent("of nothing")[0]?.system).toContain("say what is missing");

  expect(await attempt(from, "twin", "x")).toContain(`Give one of these ids: ${to.id}, ${twin.id}`);
  expect(await attempt(from, "nowhere", "x")).toContain("in no room");
  expect(await attempt(from, "matrix:!gone:test", "x")).toContain("not in that room");
  expect(await attempt(from, to.id, "x", "$none")).toContain("has no event");
  expect(await attempt(from, from.id, "x")).toContain("that is this conversation");
  expect(await attempt(from, to.id, " ")).toContain("must not be empty");
  expect(await attempt(from, to.id, "x".repeat(4001))).toContain("4000");
  expect(sent("x")).toEqual([]);
});

test("a guest, plan mode on either side and a terminal's room are refused", async () => {
  const [from, to] = [rig.room([ANN, GUS]), rig.room([ANN])];
  expect(await from.ask(GUS, order(askRoom(to.id, "refused")), MENTION)).toContain("only for an operator");
  for (const room of [from, to]) {
    await room.ask(ANN, "!plan on");
    expect(await attempt(from, to.id, "refused")).toContain("plan mode");
    await room.ask(ANN, "!plan off");
  }
  homeserver.client.setNote(`remote:${to.id}`, { room: to.id, session: "s", own: true, at: 0 });
  expect(await attempt(from, to.id, "refused")).toContain("terminal");
  expect([sent("refused"), await from.ask(ANN, "!jobs")]).toEqual([[], expect.stringContaining("no jobs")]);
});

test("both rooms stay free, a repeated question reuses its job, and the next waits with the snapshot of its own time", async () => {
  const [from, to] = [rig.room([ANN]), rig.room([ANN])];
  await to.ask(ANN, "fact early");
  const twice = await from.ask(ANN, order(askRoom(to.id, "hang first"), askRoom(to.id, " hang first\n")));
  const first = `${/Job (\S+) is queued/.exec(twice)?.[1]}`;
  expect(twice).toContain(`Job ${first} already asks that`);
  await reached("hang first");
  const next = await consult(from, to, "next");
  await to.say(ANN, "hang");
  await waitFor(() => server.requests.at(-1)?.lastText.includes("\nhang\n"));
  await to.say(ANN, "!stop");
  expect(await to.ask(ANN, "fact late")).toBe("Heard: fact late");
  await to.ask(ANN, "!clear");
  for (const room of [from, to])
    expect(await room.ask(ANN, order(["job_status", {}]))).toMatch(
      new RegExp(`${first}  running.*${next}  queued`, "s"),
    );

  await to.ask(ANN, order(["job_cancel", { id: first }]));
  for (const room of [from, to]) await room.waitForPost(new RegExp(`^Job ${first} is cancelled, and has no answer`));
  expect((await from.waitForPost(/About next/)).body).toMatch(/: fact early, fact early$/);
  await waitFor(() => sent("hang first")[0]?.aborted);
  expect(sent("hang first")).toHaveLength(1);
  expect(await consult(from, to, "next")).not.toBe(next);
});

test("four run at once and twenty are pending at most, and turning the setting off cancels them", async () => {
  const from = rig.room([ANN]);
  const rooms = Array.from({ length: 5 }, () => rig.room([ANN]));
  const calls = Array.from({ length: 21 }, (_, at) => askRoom(`${rooms[at % 5]?.id}`, `hang ${at}`));
  const answer = await from.ask(ANN, order(...calls));
  const ids = [...answer.matchAll(/Job (\S+) is queued/g)].map(([, id]) => `${id}`);
  expect([ids.length, answer.includes("20 consultations are pending")]).toEqual([20, true]);
  for (const at of [0, 1, 2, 3]) await reached(`hang ${at}`);
  const states = async () => (await Promise.all(ids.map(jobOf))).map((job) => job?.state);
  expect(await states()).toEqual([...Array(4).fill("running"), ...Array(16).fill("queued")]);

  await from.ask(ANN, `!job cancel ${ids[4]}`);
  await from.ask(ANN, `!job cancel ${ids[0]}`);
  await reached("hang 5");
  const requests = server.requests.length;
  await rig.restart({});
  await waitFor(async () => !(await states()).includes("queued"));
  await from.waitForPost(new RegExp(`^Job ${ids[19]} is cancelled.*turned off`));
  expect([server.requests.length, sent("hang 4")]).toEqual([requests, []]);
  await rig.room([ANN]).ask(ANN, "hello");
  expect(server.requests.at(-1)?.raw).not.toContain("ask_room");
  expect(await attempt(from, `${rooms[0]?.id}`, "off")).not.toContain("is queued");
  await rig.restart();
});

test("a consultation ends after 120 seconds", async () => {
  const [from, to] = [rig.room([ANN]), rig.room([ANN])];
  const [clock, timeout] = [new AbortController(), AbortSignal.timeout];
  vi.spyOn(AbortSignal, "timeout").mockImplementation((ms) => (ms === 120_000 ? clock.signal : timeout(ms)));
  const id = await consult(from, to, "hang long");
  await reached("hang long");
  clock.abort();
  for (const room of [from, to]) await room.waitForPost(new RegExp(`^Job ${id} is failed.*within 120 s`));
});

test("a restart makes a running one indeterminate without asking again, and answers a queued one", async () => {
  const [from, to] = [rig.room([ANN]), rig.room([ANN])];
  const [cut, queued] = [await consult(from, to, "hang on"), await consult(from, to, "afterwards")];
  await reached("hang on");
  await rig.restart();
  for (const room of [from, to]) {
    await room.waitForPost(/About afterwards/);
    await room.waitForPost(new RegExp(`^Job ${cut} is indeterminate`));
    expect(room.posts().filter(({ body }) => body.startsWith(`Job ${queued} asks`))).toHaveLength(1);
  }
  expect([sent("hang on").length, sent("afterwards").length]).toEqual([1, 1]);
});

test("a queued one is not asked once its destination is in plan mode", async () => {
  const [from, to] = [rig.room([ANN]), rig.room([ANN])];
  const [, queued] = [await consult(from, to, "hang ahead"), await consult(from, to, "too late")];
  await reached("hang ahead");
  await to.ask(ANN, "!plan on");
  await rig.restart();
  await from.waitForPost(new RegExp(`^Job ${queued} is cancelled.*plan mode`));
  expect(sent("too late")).toEqual([]);
});

test("an answer outlasts an outage of the homeserver, and is not asked for twice", async () => {
  await rig.restart({ ...ON, bus: { retry_backoff_ms: 5, max_retry_backoff_ms: 5 } });
  const [from, to] = [rig.room([ANN]), rig.room([ANN])];
  const id = await consult(from, to, "hang offline");
  await reached("hang offline");
  vi.spyOn(homeserver.client, "unready").mockReturnValue("The homeserver is down.");
  const send = vi.spyOn(homeserver.client, "send").mockRejectedValue(new Error("The homeserver is down."));
  server.release();
  await waitFor(async () => (await jobOf(id))?.finished && send.mock.calls.length > 20);
  vi.restoreAllMocks();
  for (const room of [from, to]) await room.waitForPost(/About hang offline/);
  expect(sent("hang offline")).toHaveLength(1);
});

test("an answer from a conversation that has read personal files marks the asker before its model reads it", async () => {
  const [from, to] = [rig.room([ANN]), rig.room([ANN])];
  const { queue } = rig.bot.services;
  const chat = (room: Room) => ({ channel: "matrix", id: room.id });
  await to.ask(ANN, "fact diary");
  await queue.withSession(chat(to), (it) => it.append([{ type: "fact", kind: "personal_data", data: {} }]));
  const id = await consult(from, to, "the diary");
  await from.waitForPost(/fact diary/);
  await waitFor(async () => (await promptIn(from)).includes("Read its report with job_status"));
  expect(await promptIn(from)).not.toContain("fact diary");
  expect(await from.ask(ANN, order(["job_status", { id }]))).toContain("fact diary");
  expect(await queue.withSession(chat(from), async ({ state }) => state.facts)).toHaveProperty("personal_data");
});

test("it is charged to the operator who asked, and not to whoever is being answered in the other room", async () => {
  await using own = await startRig(() => ({ ...ON, daily_limits: { sender: { max_tokens: 1_000_000 } } }));
  const [from, to] = [own.room([ANN]), own.room([ANN, GUS])];
  const spentBy = (sender: string) =>
    own.bot.services.db.get("SELECT tokens FROM spend WHERE payer = ?", `sender matrix:${sender}`);
  await to.say(GUS, "hang", MENTION);
  await own.server.waitForRequest(1);
  await consult(from, to, "who pays");
  await to.waitForPost(/About who pays/);
  expect(spentBy(GUS)).toBeUndefined();
  expect(spentBy(ANN)).toEqual({ tokens: own.bot.services.spend.today().tokens });
});

test("plan mode counts in a room whose project has a configuration of its own", async () => {
  await using own = await startRig(() => ON);
  own.scratch.write("site/.git/HEAD", "ref: refs/heads/main\n");
  own.scratch.write("site/.cambium/config.json", JSON.stringify({ max_turns: 7 }));
  const [from, to] = [own.room([ANN]), own.room([ANN])];
  await to.ask(ANN, `!cd ${own.scratch.path("site")}`);
  await to.ask(ANN, "!plan on");
  expect(await attempt(from, to.id, "refused")).toContain("there: the conversation is in plan mode");
  await to.ask(ANN, "!plan off");
  await consult(from, to, "and now");
  await from.waitForPost(/About and now/);
});
