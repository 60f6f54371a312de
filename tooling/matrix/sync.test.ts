import { waitFor } from "@cambium/testkit";
import { afterAll, expect, inject, test } from "vitest";
import { startListener } from "./listener.ts";
import { startPerson } from "./people.ts";
import { startProxy } from "./proxy.ts";

const server = inject("homeserver");
const alice = await startPerson(server, "alice");
afterAll(() => alice[Symbol.asyncDispose]());

const PLAIN = { encrypted: false };
const NO_KEYS = { e2ee: false };

test("history never runs, on joining, restarting or rejoining, and what came during downtime runs once", async () => {
  await using bot = await startListener(server, NO_KEYS);
  const room = await alice.createRoom(PLAIN);
  for (let n = 0; n < 10; n++) await alice.say(room, `old ${n}`);
  await alice.sdk.invite(room, bot.id);
  await alice.waitForJoin(room, bot.id);
  await alice.say(room, "first");
  await bot.waitToHear("first");

  await bot.stop();
  await alice.say(room, "while down");
  await bot.start();
  await bot.waitToHear("while down");
  await bot.stop();
  await bot.start();

  await alice.sdk.kick(room, bot.id);
  await waitFor(() => bot.updates.some(({ kind }) => kind === "left"));
  expect(bot.client.room(room)).toBeUndefined();
  await alice.say(room, "while away");
  await alice.sdk.invite(room, bot.id);
  await waitFor(() => bot.client.room(room));
  await alice.say(room, "last");
  await bot.waitToHear("last");

  expect(bot.heard()).toEqual(["first", "while down", "last"]);
});

test("a gap in the sync is filled in order, also when fetching it fails at first", async () => {
  await using proxy = await startProxy(server);
  await using bot = await startListener(proxy.url, NO_KEYS);
  const room = await bot.meet(alice, PLAIN);
  await alice.say(room, "before");
  await bot.waitToHear("before");
  await bot.stop();
  const bodies = ["prompt", ...Array.from({ length: 60 }, (_, n) => `edit ${n}`)];
  for (const body of bodies) await alice.say(room, body);

  let pages = 0;
  proxy.intercept = ({ url }, pass) =>
    url.pathname.endsWith("/messages") && pages++ === 0 ? new Response("", { status: 502 }) : pass();
  await bot.start();
  await bot.waitToHear("edit 59");

  expect(pages).toBeGreaterThan(1);
  expect(bot.heard()).toEqual(["before", ...bodies]);
});

test("an update that the consumer did not take comes again after a restart, ahead of later ones", async () => {
  await using bot = await startListener(server, NO_KEYS);
  const room = await bot.meet(alice, PLAIN);
  let refusals = 0;
  bot.onUpdate = (update) => {
    if (update.kind === "event" && update.event.content.body === "one") throw new Error(`Refusal ${++refusals}`);
  };
  await alice.say(room, "one");
  await alice.say(room, "two");
  await waitFor(() => refusals > 0);
  await bot.stop();
  bot.onUpdate = undefined;
  await bot.start();
  await bot.waitToHear("two");

  expect(bot.heard()).toEqual(["one", "two"]);
});

test("it starts during an outage, is unready until the sync works, and knows its rooms meanwhile", async () => {
  await using proxy = await startProxy(server);
  await using bot = await startListener(proxy.url);
  const room = await bot.meet(alice);
  expect(bot.client.unready()).toBeUndefined();
  await waitFor(() => bot.client.room(room));
  await bot.stop();

  proxy.intercept = () => Promise.reject(new Error("down"));
  await bot.start();
  expect(bot.client.unready()).toMatch(/sync is failing. Cannot reach/);
  expect(bot.client.room(room)).toMatchObject({ encrypted: true, joinRule: "invite" });
  const sending = bot.client.send(room, "m.room.message", { msgtype: "m.notice", body: "back" });
  proxy.intercept = undefined;

  await sending;
  expect(bot.client.unready()).toBeUndefined();
  await alice.waitForMessage(room, bot.id, "back");
});

test("it follows a room through an upgrade without asking the consumer about the invitation", async () => {
  await using bot = await startListener(server);
  const old = await bot.meet(alice);
  const { replacement_room: room } = await alice.sdk.upgradeRoom(old, "11");
  await alice.sdk.invite(room, bot.id);
  await alice.waitForJoin(room, bot.id);
  await alice.say(room, "moved");

  expect(await bot.waitToHear("moved")).toMatchObject({ roomId: room, encrypted: true });
  expect(bot.updates).toContainEqual({ kind: "upgraded", roomId: room, from: old });
  expect(bot.updates.filter(({ kind }) => kind === "invite")).toHaveLength(1);
  await bot.stop();
  await bot.start();
  expect([bot.client.firstRoom(room), bot.client.latestRoom(old)]).toEqual([old, room]);
});

test("a tombstone that points at an unrelated room does not keep the bot there", async () => {
  await using bot = await startListener(server, NO_KEYS);
  const old = await bot.meet(alice, PLAIN);
  const { room_id: other } = await alice.sdk.createRoom({ preset: "public_chat" as never });
  await alice.sdk.sendStateEvent(old, "m.room.tombstone" as never, { body: "", replacement_room: other } as never);

  await waitFor(() => alice.sdk.getRoom(other)?.getMember(bot.id)?.membership === "leave");
  expect(bot.client.latestRoom(old)).toBe(old);
});

test("it makes private encrypted rooms and spaces, and reads their state and recent messages", async () => {
  await using bot = await startListener(server);
  const room = await bot.client.createRoom({ name: "Session", invite: [alice.id] });
  const space = await bot.client.createRoom({ name: "Sessions", invite: [], space: true });
  await bot.client.setState(space, "m.space.child", room, { via: ["localhost"] });
  const root = await bot.client.send(room, "m.room.message", { msgtype: "m.notice", body: "before you joined" });
  await alice.join(room);
  await alice.waitForMessage(room, bot.id, "before you joined");
  await alice.say(room, "in thread", { "m.relates_to": { rel_type: "m.thread", event_id: root } });
  await alice.say(room, "outside");
  await bot.waitToHear("outside");

  expect(await bot.client.fetchRoom(room)).toMatchObject({
    name: "Session",
    encrypted: true,
    joinRule: "invite",
    members: expect.arrayContaining([expect.objectContaining({ id: alice.id, membership: "join" })]),
  });
  expect(bot.client.room(space)).toMatchObject({ space: true, encrypted: false });
  const bodies = async (options: { limit: number; threadId?: string }): Promise<unknown[]> =>
    (await bot.client.recent(room, options)).map(({ content }) => content.body);
  expect(await bodies({ limit: 2 })).toEqual(["in thread", "outside"]);
  expect(await bodies({ limit: 5, threadId: root })).toEqual(["before you joined", "in thread"]);
  expect(await bot.client.event(room, "$unknown")).toBeUndefined();

  await bot.client.redact(room, root);
  await waitFor(() => bot.updates.some((update) => update.kind === "event" && update.event.redacts === root));
  expect((await bot.client.event(room, root))?.content).toEqual({});
  await bot.client.kick(room, alice.id);
  expect((await bot.client.fetchRoom(room))?.members).toHaveLength(1);
  await bot.client.leave(room);
  expect(await bot.client.fetchRoom(room)).toBeUndefined();
});

test("stale state in a sync does not bring back someone who has left", async () => {
  await using proxy = await startProxy(server);
  await using bot = await startListener(proxy.url, NO_KEYS);
  await using carol = await startPerson(server, "carol");
  const room = await bot.meet(alice, PLAIN);
  const members = () => bot.client.room(room)?.members.map(({ id }) => id);
  await alice.sdk.invite(room, carol.id);
  await carol.join(await carol.waitForInvite(alice.id));
  const joined = carol.sdk.getRoom(room)?.getMember(carol.id)?.events.member?.event;
  await waitFor(() => members()?.includes(carol.id));
  proxy.intercept = async ({ url }, pass) => {
    const response = await pass();
    if (!url.pathname.endsWith("/sync")) return response;
    const body = await response.json();
    const news = body.rooms?.join?.[room];
    if (JSON.stringify(news ?? {}).includes("raced")) news.state = { events: [joined] };
    return Response.json(body);
  };
  await carol.sdk.leave(room);
  await waitFor(() => !members()?.includes(carol.id));

  await alice.say(room, "raced");
  await bot.waitToHear("raced");
  expect(members()?.sort()).toEqual([alice.id, bot.id]);
});
