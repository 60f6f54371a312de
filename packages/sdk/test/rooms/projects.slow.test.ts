import { homeDirs, loadConfig, trustProject } from "@cambium/config";
import { waitFor } from "@cambium/testkit";
import { afterAll, expect, test } from "vitest";
import { settings } from "../../src/settings.ts";
import { ANN, inThread, type Room, startRig } from "./rig.ts";
import { order } from "./script.ts";

const rig = await startRig();
const { scratch, server } = rig;
afterAll(() => rig[Symbol.asyncDispose]());

const readSecret = order(["read_file", { path: "secret.txt" }]);

function project(name: string, config?: object | string): string {
  scratch.write(`${name}/secret.txt`, `the secret of ${name}`);
  if (config)
    scratch.write(`${name}/.cambium/config.json`, typeof config === "string" ? config : JSON.stringify(config));
  return scratch.path(name);
}

async function roomIn(directory: string, name?: string): Promise<Room> {
  const room = rig.room([ANN], { name });
  expect(await room.ask(ANN, `!cd ${directory}`)).toContain("is now");
  return room;
}

const [open, strict] = [project("open"), project("strict", { denied_paths: ["secret.txt"] })];

test("a project's restrictions hold in its room and its threads, through clear and a restart, and end on leaving", async () => {
  const room = await roomIn(open);
  const root = await room.say(ANN, "hello");
  await room.ask(ANN, "!pwd", inThread(root));
  expect(await room.ask(ANN, readSecret)).toContain("the secret of open");

  await room.ask(ANN, `!cd ${strict}`);
  expect(await room.ask(ANN, readSecret)).toContain("denied_paths");
  expect(server.requests.at(-1)?.text).toContain("hello");
  expect(await room.ask(ANN, readSecret, inThread(root))).toContain("denied_paths");
  expect(await room.ask(ANN, "!pwd", inThread(await room.say(ANN, "another")))).toBe(strict);
  await room.ask(ANN, "!clear");
  expect(await room.ask(ANN, readSecret)).toContain("denied_paths");
  await rig.restart();
  expect(await room.ask(ANN, readSecret)).toContain("denied_paths");

  await room.ask(ANN, `!cd ${open}`);
  expect(await room.ask(ANN, readSecret)).toContain("the secret of open");
  expect(JSON.stringify(server.requests.map(({ text }) => text))).not.toContain("the secret of strict");
});

test("what a project loosens waits for trust, which the room is told, and then holds in that project alone", async () => {
  const loose = project("loose", { permissions: { write_file: "allow" } });
  const write = order(["write_file", { path: "new.txt", content: "x" }]);
  const room = await roomIn(loose);
  await room.say(ANN, write);
  await room.say(ANN, `deny ${await room.request()}`);
  await room.waitForPost(/cambium trust/);
  await rig.settled();

  const env = scratch.env();
  const dirs = homeDirs(env);
  const { project: judged } = await loadConfig(settings, { cwd: loose, env, dirs });
  if (judged) trustProject(dirs, judged);
  expect(await room.ask(ANN, write)).toContain("Created");
  await room.ask(ANN, `!cd ${open}`);
  await room.say(ANN, write);
  await room.say(ANN, `deny ${await room.request(2)}`);
  await rig.settled();
  expect(scratch.exists("open/new.txt")).toBe(false);
});

test("a change to a project's configuration holds from the next message, and leaves no host behind", async () => {
  const room = await roomIn(project("changing", { max_turns: 9 }));
  expect(await room.ask(ANN, readSecret)).toContain("the secret of changing");
  const hosts = rig.bot.services.hosts.length;
  project("changing", { denied_paths: ["secret.txt"] });
  expect(await room.ask(ANN, readSecret)).toContain("denied_paths");

  project("changing", "{ oops");
  expect(await room.ask(ANN, "hello")).toMatch(/changing\/\.cambium\/config\.json.*!dlq replay/s);
  project("changing", { max_turns: 9 });
  expect(await room.ask(ANN, readSecret)).toContain("the secret of changing");
  await waitFor(() => rig.bot.services.hosts.length === hosts);
});

test("jobs.max_active counts the jobs of all projects together", async () => {
  await using own = await startRig(() => ({ jobs: { max_active: 1 } }));
  const rooms = [];
  for (const name of ["one", "two"]) {
    own.scratch.write(`${name}/.cambium/config.json`, "{}");
    const room = own.room([ANN]);
    await room.ask(ANN, `!cd ${own.scratch.path(name)}`);
    rooms.push(room);
  }
  const answers = await Promise.all(rooms.map((room) => room.ask(ANN, "!job start hang")));
  expect(answers.filter((answer) => answer.includes("jobs.max_active"))).toHaveLength(1);
});

test("a configuration file that was named by a relative path is not looked for in the project", async () => {
  scratch.write("bot.json", JSON.stringify({ max_turns: 7 }));
  scratch.write("strict/bot.json", JSON.stringify({ max_turns: 99 }));
  const env = scratch.env();
  const started = await loadConfig(settings, { cwd: scratch.project, env, dirs: homeDirs(env), file: "bot.json" });
  const { values } = await (await started.reload(strict)).reload();
  expect(values.max_turns).toBe(7);
  expect(values.denied_paths.join()).toContain("secret.txt");
});

test("a project whose configuration cannot be read is not entered", async () => {
  const room = await roomIn(open);
  expect(await room.ask(ANN, `!cd ${project("broken", "{ oops")}`)).toContain("broken/.cambium/config.json");
  expect(await room.ask(ANN, "!pwd")).toBe(open);
});

test("a job runs under the configuration of the room that it works for, and keeps its conversation from changing that", async () => {
  const site = await roomIn(project("site", { denied_paths: ["secret.txt"] }), "Site");
  const room = await roomIn(open);
  await room.ask(ANN, order(["delegate", { task: readSecret, room: "Site" }]));
  expect((await room.waitForPost(/^Job \S+ is done.*Report/s)).body).toContain("denied_paths");

  await site.ask(ANN, `!job start ${order(["write_file", { path: "new.txt", content: "x" }])}`);
  const id = await site.request();
  expect(await site.ask(ANN, `!cd ${open}`)).toContain("while its jobs run");
  await site.say(ANN, `approve ${id}`);
  await site.waitForPost(/^Job \S+ is done.*Report/s);
  expect(scratch.exists("site/new.txt")).toBe(true);
});

test("an isolated task works in its room's project, under that project's configuration", async () => {
  const room = await roomIn(strict);
  const soon = new Date(Date.now() + 3_600_000).toISOString();
  const task = { prompt: readSecret, schedule_type: "once", schedule_value: soon, context_mode: "isolated" };
  expect(await room.ask(ANN, order(["tasks_schedule", task]))).toContain("Scheduled");
  const { db } = rig.bot.services;
  await db.write(() => db.run("UPDATE tasks SET next_run_at = 1"));
  await rig.restart();
  expect((await room.waitForPost(/^Result.*secret\.txt/)).body).toContain("denied_paths");
});
