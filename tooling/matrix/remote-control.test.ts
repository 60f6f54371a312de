import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { expect, inject, onTestFinished, test } from "vitest";
import { stage } from "../../apps/bot/test/stage.ts";
import { PROGRAM } from "../../apps/cli/test/start.ts";
import { IDLE, KEYS } from "../../apps/cli/test/terminal-stage.ts";
import { order, PNG } from "../../packages/sdk/test/rooms/script.ts";
import { HAS_PTY, type Pty, startPty } from "../terminal/pty.ts";
import { encrypted } from "./attachments.ts";
import { startListener } from "./listener.ts";
import { register, startPerson } from "./people.ts";
import { startProxy } from "./proxy.ts";
import { idOf, inThread, startTeam } from "./team.ts";

const RECORDER = `const vm = require("node:vm");
vm.Script = class extends vm.Script {
  constructor(text, options) {
    super(text, options);
    require("node:fs").appendFileSync(__filename + ".txt", options.filename + "\\n");
  }
};`;

const append = (word: string): object => ({
  calls: [{ name: "bash", arguments: { command: `echo ${word} >> log.txt` } }],
});

test.skipIf(!HAS_PTY)(
  "a terminal is steered and approved from a room, by operators only, through a kill of the bot",
  async () => {
    const server = inject("homeserver");
    await using alice = await startPerson(server, "alice");
    await using mallory = await startPerson(server, "mallory");
    const account = await register(server, "bot");
    const matrix = { server, user: account.id, password: account.password, operators: [alice.id] };
    const last = { text: "Both are written.", fault: { type: "hang" } };
    await using staged = await stage([append("one"), append("two"), last, "Resumed."], { config: { matrix } });
    const { scratch, server: model } = staged;
    let bot = await staged.start();

    const recorder = join(scratch.root, "recorder.cjs");
    writeFileSync(recorder, RECORDER);
    async function open(...args: string[]): Promise<Pty> {
      const env = scratch.env({ server: model, wire: "chat", env: { NODE_OPTIONS: `--require ${recorder}` } });
      const pty = startPty([process.execPath, PROGRAM, ...args], { cwd: scratch.project, env, columns: 160 });
      onTestFinished(pty.stop);
      await pty.sees(IDLE);
      await pty.enter("/rc");
      await pty.sees(/ask mode · remote control/);
      return pty;
    }
    const terminal = await open();
    const room = `${/matrix\.to\/#\/(![^?]+)/.exec(terminal.text())?.[1]}`;
    const session = `${/Cambium: (\w+)/.exec(terminal.text())?.[1]}`;
    const hears = (match: string | RegExp): ReturnType<typeof alice.waitForMessage> =>
      alice.waitForMessage(room, account.id, match);
    const requestFor = async (word: string): Promise<string> =>
      `${(await hears(`command: echo ${word}`)).content["org.cambium.request"]}`;
    expect(terminal.text().replace(/\s+/g, " ")).toContain(`Accept the invitation as ${alice.id}.`);
    await waitFor(() => alice.sdk.getRoom(room));
    await alice.join(room);
    await hears(`Connected to session \`${session}\``);
    await alice.sdk.invite(room, mallory.id);
    await mallory.join(await mallory.waitForInvite(alice.id));
    await alice.waitForJoin(room, mallory.id);

    await terminal.enter("write the log");
    await terminal.sees("Allow bash?");
    await hears("In the terminal: write the log");
    const first = await requestFor("one");

    const attempts = [`/approve ${first}`, "/stop", "/rc off", "/clear", "mallory's task"];
    for (const line of attempts) await mallory.say(room, line);
    const refusals = (): number =>
      alice.messages(room, account.id).filter(({ body }) => /^Only an operator/.test(body)).length;
    await waitFor(() => refusals() === attempts.length);
    expect(terminal.screen()).toContain("Allow bash?");
    expect(scratch.exists("log.txt")).toBe(false);

    // Both of these are sent to a dead bot, which has to find the request again when it starts.
    await bot.kill("SIGKILL");
    await terminal.sees("The bot has stopped");
    await alice.say(room, "add a second line too");
    await alice.say(room, `/approve ${first}`);
    bot = await staged.start();
    await terminal.sees(`Approved by ${alice.id}`);
    await terminal.sees(`${alice.id}, through remote-control\n› add a second line too`);
    expect((await model.waitForRequest(2)).lastText).toContain("add a second line too");
    await alice.say(room, `approve ${await requestFor("two")}`);

    // The answer is made while the bot is dead.
    await model.waitForRequest(3);
    expect(terminal.screen()).not.toContain("Allow bash?");
    await bot.kill("SIGKILL");
    model.release();
    await terminal.sees(/Both are written\.[\s\S]*remote: waiting for the bot/);
    bot = await staged.start();
    await hears("Both are written.");
    await hears(/Done: 2 calls/);
    await terminal.sees(() => /ask mode · remote control/.test(terminal.screen()));
    expect(scratch.read("log.txt")).toBe("one\ntwo\n");
    expect(model.requests).toHaveLength(3);
    expect(model.requests.at(-1)?.text).not.toContain("mallory");

    process.kill(terminal.pid, "SIGKILL");
    await hears(`The terminal has gone. To go on here, run \`cambium --session ${session}\``);
    const resumed = await open("--session", session);
    await alice.say(room, "and again");
    await hears("Resumed.");
    resumed.write(KEYS.ctrlC);
    await hears("Ctrl-C in the terminal turned remote control off.");
    await resumed.sees(() => /Remote control is off\.\n\n─ ask mode · (?!remote)/.test(resumed.screen()));

    const posts = alice.messages(room, account.id);
    expect(posts.filter(({ encrypted, unreadable }) => !encrypted || unreadable)).toEqual([]);
    const once = [
      /^Both are written/,
      /command: echo one/,
      /^In the terminal: write/,
      new RegExp(`${first} was approved`),
    ];
    expect(once.map((pattern) => posts.filter(({ body }) => pattern.test(body)).length)).toEqual([1, 1, 1, 1]);

    const space = `${alice.sdk.getRooms().find(({ name }) => name === "Cambium sessions")?.roomId}`;
    await alice.join(space);
    expect(await alice.sdk.getStateEvent(space, "m.space.child", room)).toHaveProperty("via");
    await resumed.enter("/rc clean 0");
    await resumed.sees("Closed 1 room");
    await waitFor(() => alice.sdk.getRoom(room)?.getMyMembership() === "leave");
    expect(await alice.sdk.getStateEvent(space, "m.space.child", room)).toEqual({});

    const loaded = readFileSync(`${recorder}.txt`, "utf8").match(/^\/.*js$/gm) ?? [];
    const holding = (text: string): string[] => loaded.filter((file) => readFileSync(file, "utf8").includes(text));
    expect(holding("Remote control is off.")).not.toEqual([]);
    expect(holding("m.room.")).toEqual([]);
  },
);

test.skipIf(!HAS_PTY)("a borrowed room sends an image, approves a job, runs /auto and leaves with /clear", async () => {
  const team = await startTeam(inject("homeserver"));
  onTestFinished(async () => void (await team.close()));
  const { ann, gus, server } = team;
  const { id: bot, scratch, options } = await team.startBot({});
  const room = await team.openRoom([{ id: bot }], [gus], "Site");
  const env = scratch.env(options);
  const terminal = startPty([process.execPath, PROGRAM], { cwd: scratch.project, env, columns: 160 });
  onTestFinished(terminal.stop);
  await terminal.sees(IDLE);
  await terminal.enter("/rc Site");
  await terminal.sees(/ask mode · remote control/);

  const image = { msgtype: "m.image", filename: "dot.png", file: await encrypted(ann, PNG) };
  const { id: root } = await room.ask("what is this", image);
  expect(JSON.stringify(server.requests.at(-1)?.body)).toContain(PNG.toString("base64"));
  await room.ask("an aside", inThread(root));
  expect(terminal.text()).not.toContain("an aside");

  await terminal.enter(`/job start ${order(["write_file", { path: "job.txt", content: "x" }])}`);
  await terminal.sees("Allow write_file for job");
  await ann.say(room.id, `/approve ${idOf(await room.request())}`);
  await terminal.sees(`Approved by ${ann.id}`);
  await room.waitForPost(/^Job \w+ is done/);
  expect(scratch.read("job.txt")).toBe("x");

  await ann.say(room.id, "/auto tidy up");
  await room.waitForPost(/^Auto stopped/);

  await ann.say(room.id, "/clear");
  const { body } = await room.waitForPost("The terminal has moved");
  const next = team.roomOf(`${/#\/(![^?]+)/.exec(body)?.[1]}`, bot);
  await ann.join(next.id);
  await next.ask("afresh");
  await terminal.sees("Heard: afresh");
  expect(server.requests.at(-1)?.text).not.toContain("tidy up");
});

test("the first post in a new room can be read by those invited, even if the sync has yet to report them", async () => {
  await using proxy = await startProxy(inject("homeserver"));
  await using alice = await startPerson(inject("homeserver"), "alice");
  await using bot = await startListener(proxy.url);
  const withoutInvitations = (_key: string, value: unknown): unknown =>
    Array.isArray(value) ? value.filter((event) => event?.content?.membership !== "invite") : value;
  proxy.intercept = async ({ url }, pass) => {
    const response = await pass();
    if (url.pathname.endsWith("/createRoom")) await waitFor(() => bot.client.rooms().length > 0);
    return url.pathname.endsWith("/sync")
      ? Response.json(JSON.parse(await response.text(), withoutInvitations))
      : response;
  };
  const room = await bot.client.createRoom({ name: "New", invite: [alice.id] });
  await bot.client.send(room, "m.room.message", { msgtype: "m.text", body: "first" });
  await alice.join(await alice.waitForInvite(bot.id));
  expect(await alice.waitForMessage(room, bot.id, "first")).toMatchObject({ encrypted: true });
});
