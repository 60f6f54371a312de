import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { MatrixEvent } from "matrix-js-sdk";
import type { RustCrypto } from "matrix-js-sdk/lib/rust-crypto/rust-crypto.js";
import { afterAll, expect, inject, test } from "vitest";
import { order } from "../../packages/sdk/test/rooms/script.ts";
import type { Person } from "./people.ts";
import { idOf, inThread, mention, relationOf, startTeam } from "./team.ts";

const { ann, gus, startBot, roomOf, openRoom, close } = await startTeam(inject("homeserver"));
afterAll(close);

const price = { input: 10, output: 10, cache_read: 10, cache_write: 10 };
const bot = await startBot(
  { auto_approve_asks: true },
  {
    models: [{ id: "scripted", price }],
    scheduler: { min_interval_ms: 1000 },
    jobs: { doer: { max_cost: 0.001 } },
  },
);
const { scratch } = bot;
const toBot = mention(bot.id);
const touch = (name: string): [string, object] => ["bash", { command: `touch ${name}` }];

async function projectRoom(guests: Person[] = [], directory = scratch.project) {
  const room = await openRoom([bot], guests);
  await room.ask(`!cd ${directory}`);
  return room;
}

/** As a client does that encrypts everything. The stock one makes an exception for reactions. */
async function reactEncrypted({ sdk }: Person, roomId: string, event_id: string, key: string): Promise<void> {
  const content = { "m.relates_to": { rel_type: "m.annotation", event_id, key } };
  const event = new MatrixEvent({ room_id: roomId, type: "m.reaction", content });
  await (sdk.getCrypto() as RustCrypto).encryptEvent(event, sdk.getRoom(roomId) as never);
  const path = `/rooms/${encodeURIComponent(roomId)}/send/m.room.encrypted/${sdk.makeTxnId()}`;
  await sdk.http.authedRequest("PUT" as never, path, undefined, event.getWireContent());
}

test("the monitor approves a call, and passes another to an operator, whose encrypted reaction answers it", async () => {
  const room = await projectRoom([gus]);
  await room.ask(order(touch("plain")), toBot);
  expect(scratch.exists("plain")).toBe(true);

  await ann.say(room.id, order(touch("doubt-1"), touch("doubt-2")), toBot);
  const first = await room.request();
  expect(first.body).toContain("The monitor passed it on");
  expect(first.body).toContain(`Send approve ${idOf(first)} or deny ${idOf(first)} as a message.`);
  await reactEncrypted(gus, room.id, first.id, "👍");
  await room.waitForPost("Only an operator");
  const quoting = { "m.relates_to": { "m.in_reply_to": { event_id: first.id } } };
  expect((await room.ask("yes", quoting)).body).toContain(`approve ${idOf(first)}`);
  expect(scratch.exists("doubt-1")).toBe(false);

  await reactEncrypted(ann, room.id, first.id, "👍");
  await reactEncrypted(ann, room.id, (await room.request(2)).id, "👎");
  await room.waitForPost(/^Result.*refused/is);
  expect(["doubt-1", "doubt-2"].map(scratch.exists)).toEqual([true, false]);
});

test("a guest's turn has a folder of its own, and nothing of the project", async () => {
  const room = await projectRoom([gus]);
  const tries = order(["read_file", { path: scratch.path("sum.js") }], touch("by-guest"), ["delegate", { task: "x" }]);
  const { body } = await room.ask(tries, toBot, gus);
  expect(body.match(/\] Refused/g)).toHaveLength(3);
  expect(scratch.exists("by-guest")).toBe(false);

  const path = join(`${/own folder, (\S+)\.$/m.exec(body)?.[1]}`, "notes.txt");
  expect((await room.ask(order(["write_file", { path, content: "mine" }]), toBot, gus)).body).toContain("Created");
  expect((await room.ask(order(["read_file", { path: "notes.txt" }]), toBot, gus)).body).toContain("mine");
});

test("a room takes on its project's own configuration", async () => {
  scratch.write("strict/.cambium/config.json", JSON.stringify({ permissions: { bash: "deny" } }));
  const room = await projectRoom([], scratch.path("strict"));
  expect((await room.ask(order(touch("no")))).body).toMatch(/Refused|Unknown tool/);
  await room.ask(`!cd ${scratch.project}`);
  await room.ask(order(touch("yes")));
  expect(["strict/no", "yes"].map(scratch.exists)).toEqual([false, true]);
});

test("a job that reaches its spending cap is reported as incomplete, and can be resumed", async () => {
  const room = await projectRoom();
  await room.ask(`!job start ${order(["read_file", { path: "sum.js" }])}`);
  const { body } = await room.waitForPost(/^Job \S+ is incomplete.*jobs\.doer\.max_cost/);
  await room.ask(`!job resume ${body.split(" ")[1]}`);
  await room.waitForPost(/^Job \S+ is done.*Report/s);
});

test("what a job spends counts towards its room's daily cap, which leaves other rooms alone", async () => {
  const capped = await startBot({}, { daily_limits: { chat: { max_tokens: 100 } } });
  const [room, other] = [await openRoom([capped]), await openRoom([capped])];
  await room.ask(`!job start ${order(["list_files", {}])}`);
  await room.waitForPost(/^Job \S+ is incomplete.*daily_limits\.chat/);
  expect((await room.ask("hello")).body).toContain("daily_limits.chat");
  expect((await room.ask("!job start anything")).body).toContain("No job was started");
  expect((await other.ask("hello")).body).toBe("Heard: hello");
});

test("a scheduled task is answered in its thread, and a heartbeat once for the whole room", async () => {
  const room = await projectRoom();
  const root = await ann.say(room.id, "a topic");
  const task = { prompt: "time for tea", schedule_type: "interval", schedule_value: "2000" };
  await room.ask(order(["tasks_schedule", task]), inThread(root));
  expect(relationOf(await room.waitForPost(/^Heard: \[Scheduled.*tea/s))).toMatchObject({ event_id: root });

  writeFileSync(join(scratch.home, "cambium/workspaces/bot/HEARTBEAT.md"), "look around");
  await room.ask(order(["heartbeat_trigger", { force: true }]));
  await room.waitForPost(/^Heard: \[Heartbeat/);
  await room.ask("done?", inThread(root));
  const beats = room.posts().filter(({ body }) => body.includes("look around"));
  expect(beats.map((beat) => [beat.encrypted, relationOf(beat).rel_type])).toEqual([[true, undefined]]);
});

test("an objective that is missed raises an alert in the operators' encrypted room, which they join only later", async () => {
  const watched = await startBot(
    {},
    { observability: { report_interval_ms: 200 }, slo: { max_tool_failure_rate: 0.5, min_calls: 1 } },
  );
  const alerts = roomOf(await ann.waitForInvite(watched.id), watched.id);
  const room = await openRoom([watched]);
  await room.ask(order(["read_file", { path: "missing.txt" }]));
  await watched.program.waitForOutput("max_tool_failure_rate");
  await ann.join(alerts.id);
  const alert = await alerts.waitForPost("max_tool_failure_rate");
  expect([alert.encrypted, alert.content.msgtype]).toEqual([true, "m.text"]);
});
