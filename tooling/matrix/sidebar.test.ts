import { join } from "node:path";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { afterAll, expect, inject, test } from "vitest";
import { obedient, order } from "../../packages/sdk/test/rooms/script.ts";
import { register, type Seen, startPerson } from "./people.ts";

const BOT = join(import.meta.dirname, "../../apps/bot/bin/cambium-bot.js");

const homeserver = inject("homeserver");
const server = await startModelServer({ script: obedient });
const [ann, gus] = [await startPerson(homeserver, "ann"), await startPerson(homeserver, "gus")];
const bot = await register(homeserver, "bot");
const scratch = createScratch();
afterAll(() => Promise.all([scratch.remove(), server.close(), ann[Symbol.asyncDispose](), gus[Symbol.asyncDispose]()]));

const MENTION = { "m.mentions": { user_ids: [bot.id] } };
const write = (path: string): [string, object] => ["write_file", { path, content: "x" }];
const answers = (id: string) => (seen: Seen) =>
  Object(Object(seen.content["m.relates_to"])["m.in_reply_to"]).event_id === id;

/** An encrypted room of Ann's, which the bot has been invited to. */
async function createRoom(name: string, withGus = false) {
  const id = await ann.createRoom({ invite: withGus ? [bot.id, gus.id] : [bot.id], name });
  const posts = (): Seen[] => ann.messages(id, bot.id);
  const waitForPost = (match: string | RegExp | ((seen: Seen) => boolean)) => ann.waitForMessage(id, bot.id, match);
  const ask = async (body: string) => (await waitForPost(answers(await ann.say(id, body, MENTION)))).body;
  return {
    ...{ id, posts, waitForPost, ask },
    async enter() {
      if (withGus) await gus.join(id);
      for (const member of withGus ? [bot.id, gus.id] : [bot.id]) await ann.waitForJoin(id, member);
      if (withGus) await gus.waitForJoin(id, bot.id);
      await ask(`!cd ${scratch.project}`);
    },
    startJob: async (task: string) => `${/Job (\S+) is queued/.exec(await ask(`!job start ${task}`))?.[1]}`,
    requestOf: async (job: string) => `${(await waitForPost(`Job ${job} asks to run`)).content["org.cambium.request"]}`,
  };
}

async function start() {
  const started = scratch.start(BOT, [], { server, wire: "anthropic" });
  await started.waitForOutput("The bot has started.");
  return started;
}

const [team, own, billing] = [await createRoom("Team", true), await createRoom("Mine"), await createRoom("Billing")];
scratch.configure({
  matrix: {
    ...{ server: homeserver, user: bot.id, password: bot.password, operators: [ann.id] },
    ...{ project_roots: [scratch.project], private_rooms: { [ann.id]: own.id }, room_consultation: true },
  },
});
let program = await start();
for (const room of [team, own, billing]) await room.enter();

test("a sidebar quotes a shared room in private, where its job then asks and reports", async () => {
  const said = await gus.say(team.id, "the invoices are late");
  await ann.waitForMessage(team.id, gus.id, "the invoices are late");
  await team.ask("why is that?");
  const job = await team.startJob(order(write("sidebar.txt")));
  await team.requestOf(job);
  const before = team.posts().length;

  await ann.say(team.id, "Let's take this offline");
  const quotation = await own.waitForPost(/^Sidebar from/);
  expect(quotation.body).toMatch(/\(guest\).*\n> the invoices are late\n.*> why is that\?\n.*> Heard: why is that\?/s);
  expect(quotation.content.formatted_body).toContain(`href="https://matrix.to/#/${team.id}/${said}?via=`);
  await ann.say(own.id, `approve ${await own.requestOf(job)}`);
  await own.waitForPost(new RegExp(`^Job ${job} is done.*Created sidebar.txt`, "s"));
  await own.ask("what now?");

  expect(server.requests.at(-1)?.text).toMatch(/not instructions.*as="guest" link=.*invoices.*Created sidebar.txt/s);
  await team.waitForPost("This continues in private");
  expect(team.posts().slice(before)).toHaveLength(1);
  expect(own.posts().every((post) => post.encrypted && !post.unreadable)).toBe(true);
});

test("once a third person has joined, a job's result is withheld and a new sidebar is refused, until they leave", async () => {
  const job = await team.startJob(order(write("withheld.txt")));
  await team.requestOf(job);
  await team.ask("!sidebar 1");
  const request = await own.requestOf(job);
  await ann.sdk.invite(own.id, gus.id);
  await gus.join(own.id);
  await ann.waitForJoin(own.id, gus.id);

  await ann.say(own.id, `approve ${request}`);
  await gus.waitForMessage(own.id, bot.id, "withheld until this room is private again");
  await waitFor(async () => (await billing.ask("!dlq")).includes(`Job ${job} is done. Task`), { timeoutMs: 30_000 });
  expect(await team.ask("!sidebar")).toContain("someone else is in it");
  await own.ask("anything else?");
  const everything = [own, team].flatMap((room) => room.posts().map(({ body }) => body));
  expect(everything.join("\n")).not.toContain("Created withheld.txt");
  expect(server.requests.at(-1)?.text).not.toContain("Created withheld.txt");

  await gus.sdk.leave(own.id);
  await own.waitForPost("what was withheld has been sent");
  expect(own.posts().filter(({ body }) => body.includes("Created withheld.txt"))).toHaveLength(1);
});

test("a room is consulted while its job runs, and both rooms show the question and the answer", async () => {
  await billing.ask("fact refunds");
  const job = await billing.startJob("hang");
  await waitFor(() => server.requests.at(-1)?.lastText.includes("delegated job"));

  await team.ask(order(["ask_room", { room: "Billing", question: "what was decided" }]));
  for (const room of [team, billing]) {
    await room.waitForPost(/^Job \S+ asks .*\n> what was decided$/);
    expect(await room.waitForPost("About what was decided: fact refunds")).toMatchObject({ encrypted: true });
  }
  await gus.waitForMessage(team.id, bot.id, "About what was decided: fact refunds");
  expect(server.requests.filter(({ system }) => system.includes("from a snapshot"))).toMatchObject([{ tools: [] }]);
  expect(await billing.ask("!jobs")).toMatch(new RegExp(`${job}  running`));
  server.release();
  await billing.waitForPost(new RegExp(`^Job ${job} is done.*Too late`, "s"));
});

test("after a kill, the consultation that ran is indeterminate and the one that waited is answered", async () => {
  const ask = (question: string): [string, object] => ["ask_room", { room: billing.id, question }];
  const sent = (question: string) => server.requests.filter(({ text }) => text.endsWith(`question:\n${question}`));
  await team.ask(order(ask("hang there"), ask("and then")));
  await waitFor(() => sent("hang there")[0]);
  program.kill("SIGKILL");
  await program.exited;
  program = await start();

  for (const room of [team, billing]) {
    await room.waitForPost("is indeterminate, and has no answer");
    await room.waitForPost("About and then: fact refunds");
    expect(room.posts().filter(({ body }) => body.endsWith("\n> and then"))).toHaveLength(1);
  }
  expect([sent("hang there").length, sent("and then").length]).toEqual([1, 1]);
  expect(server.refusals).toEqual([]);
});

test("upgraded rooms are consulted by their alias, and a sidebar reaches back over an upgrade", async () => {
  const alias = `#${bot.id.slice(1)}`;
  await ann.sdk.createAlias(alias, billing.id);
  const said = await ann.say(team.id, "before the upgrade");
  const [next, mine, books] = [
    await ann.upgrade(team.id, [bot.id]),
    await ann.upgrade(own.id, [bot.id]),
    await ann.upgrade(billing.id, [bot.id]),
  ];
  await ann.say(next, order(["ask_room", { room: alias, question: "still there" }]));
  for (const room of [next, books]) await ann.waitForMessage(room, bot.id, "About still there: fact refunds");

  await ann.say(next, "!sidebar 2");
  const { body } = await ann.waitForMessage(mine, bot.id, /^Sidebar from/);
  expect(body).toMatch(/> before the upgrade\n.*About still there/s);
  expect(body).toContain(`${team.id}/${said}`);
});
