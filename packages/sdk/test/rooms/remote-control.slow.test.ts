import { expect, test } from "vitest";
import { ANN, startRig } from "./rig.ts";
import { order } from "./script.ts";
import { openTerminal, roomIn } from "./terminal.ts";

const write = (path: string): string => order(["write_file", { path, content: "x" }]);
const delegate = (task: string, more: object = {}): string => order(["delegate", { task, ...more }]);

test("a job that was already waiting in the terminal is approved from the room, which hears how it ends", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  await terminal.type(delegate(write("job.txt")), /Allow write_file for job/);
  await terminal.type("", /still waits/);
  const room = await terminal.connect();
  await room.waitForPost(/Job \w+ asks to run write_file/);
  await room.say(ANN, `/approve ${await room.request()}`);
  await room.waitForPost(/was approved by `@ann:test`/);
  expect((await room.waitForPost(/^Job \w+ is done/)).content.msgtype).toBe("m.text");
  expect(rig.scratch.read("job.txt")).toBe("x");
});

test("a room with delegated work in flight refuses a terminal, and an attached room refuses jobs", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  const [busy, site] = [rig.room([ANN], { name: "Busy" }), rig.room([ANN], { name: "Site" })];
  await busy.ask(ANN, delegate("hang"));
  await terminal.type("/rc Busy", /has delegated work in flight/);
  await terminal.connect(site.id);
  expect(await busy.ask(ANN, delegate("x", { room: "Site" }))).toContain("belongs to a terminal's session");
});

test("among several running bots one has to be named", async () => {
  await using rig = await startRig();
  await using second = await startRig();
  Object.assign(second.homeserver.client, { userId: "@second:test" });
  await second.restart();
  await using terminal = openTerminal(rig, { config: { remote_control: { bot_homes: [second.scratch.cambiumHome] } } });
  await terminal.type("/rc", /Several bots are running: @bot:test, @second:test\. Choose with --bot/);
  const room = roomIn(second, await terminal.type("/rc --bot @second:test", /through @second:test[\s\S]*matrix\.to/));
  await room.say(ANN, "hello");
  await terminal.sees(/Heard: hello/);
});

test("a turn that is attached midway is shown from its start, and /auto reports to both ends once", async () => {
  await using rig = await startRig();
  await using terminal = openTerminal(rig);
  await terminal.type("hang", /› hang/);
  await rig.server.waitForRequest(1);
  const room = await terminal.connect(rig.room([ANN]).id);
  await room.waitForPost(/^In the terminal: hang/);
  rig.server.release();
  await room.waitForPost(/^Too late/);

  await room.say(ANN, "/auto --until true tidy up");
  await terminal.sees(/Auto is done/);
  await room.waitForPost(/^Done\.$/);
  expect(room.posts().filter(({ body }) => body.includes("Auto is done"))).toHaveLength(1);
});
