import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { afterAll, expect, inject, test } from "vitest";
import { order, PNG } from "../../packages/sdk/test/rooms/script.ts";
import { decrypted, encrypted } from "./attachments.ts";
import type { Seen } from "./people.ts";
import { answers, idOf, inThread, mention, relationOf, startTeam } from "./team.ts";

const CLI = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");

const { ann, gus, server, startBot, roomOf, openRoom, close } = await startTeam(inject("homeserver"));
afterAll(close);

const [bot, talker] = await Promise.all([
  startBot({ activity_detail: true, activity_interval: 0.5, max_guest_turns: 4 }),
  startBot({ talker: { enabled: true, model: "quick" } }),
]);

const promptFor = (text: string): string =>
  server.requests.findLast(({ lastText }) => lastText.includes(text))?.text ?? "";

test("a room and each of its threads keep their own conversation, and every part of an answer stays in its thread", async () => {
  const room = await openRoom([bot], [gus]);
  const [apples, pears] = [await gus.say(room.id, "about apples"), await gus.say(room.id, "about pears")];
  await room.ask("first in apples", { ...mention(bot.id), ...inThread(apples) });
  await room.ask("first on top", mention(bot.id));
  await room.ask("first in pears", { ...mention(bot.id), ...inThread(pears) });
  await room.ask("second in apples", inThread(apples));
  const top = await room.ask("say: **second** on top @room <script>", mention(bot.id));

  expect(promptFor("second in apples")).toMatch(/about apples.*first in apples/s);
  expect(promptFor("second in apples")).not.toMatch(/pears|on top/);
  expect(promptFor("**second** on top")).toMatch(/name="gus[^\n]*\nabout apples.*first on top/s);
  expect(promptFor("**second** on top")).not.toMatch(/in apples|in pears/);
  expect(top.content).toMatchObject({
    formatted_body: "<p><strong>second</strong> on top @\u2060room &lt;script&gt;</p>",
    "m.mentions": {},
  });

  await ann.say(room.id, "long", inThread(pears));
  const parts = (): Seen[] => room.posts().filter(({ body }) => body.includes("漢"));
  await waitFor(() => parts().flatMap(({ body }) => body.match(/漢/g)).length === 29_700);
  for (const part of parts()) {
    expect(relationOf(part)).toMatchObject({ rel_type: "m.thread", event_id: pears });
    expect(part.body).toMatch(/^```text\n[漢\n]+\n```$/);
  }
  expect(room.posts().every((post) => post.encrypted && !post.unreadable)).toBe(true);

  await gus.sdk.redactEvent(room.id, apples);
  await room.ask("third in apples", inThread(apples));
  expect(promptFor("third in apples")).not.toContain("about apples");
});

test("two bots do not answer each other, and a peer that echoes runs into the cap", async () => {
  const room = await openRoom([bot, talker], [gus]);
  const root = await ann.say(room.id, "a topic");
  await room.ask("hello both", { ...mention(bot.id, talker.id), ...inThread(root) });
  await ann.waitForMessage(room.id, talker.id, "Heard: hello both");
  for (let turn = 0; turn < 4; turn++) await room.ask(`echo ${turn}`, mention(bot.id), gus);
  expect((await room.ask("echo 4", mention(bot.id), gus)).body).toContain("limit");
  await gus.say(room.id, "echo 5", mention(bot.id));
  await room.ask("enough", mention(bot.id));
  expect(room.posts().map(({ content }) => content.msgtype)).toEqual(Array(7).fill("m.notice"));
  expect(ann.messages(room.id, talker.id)).toHaveLength(1);
});

test("a conversation follows its room through an upgrade, and so does an answer for a thread that stayed behind", async () => {
  const room = await openRoom([bot]);
  const { id: root } = await room.ask("before the upgrade");
  await ann.say(room.id, "hang", inThread(root));
  await waitFor(() => server.requests.at(-1)?.lastText.includes("\nhang\n"));
  const { replacement_room: next } = await ann.sdk.upgradeRoom(room.id, "11");
  await ann.sdk.invite(next, bot.id).catch(() => undefined);
  await ann.waitForJoin(next, bot.id);
  await ann.waitForMessage(next, bot.id, answers(await ann.say(next, "after the upgrade")));
  expect(promptFor("after the upgrade")).toContain("before the upgrade");
  server.release();
  await ann.waitForMessage(next, bot.id, "Too late.");
});

test("an operator whose first message came before the bot had joined is asked to send it again", async () => {
  await bot.program.kill();
  const room = roomOf(await ann.createRoom({ invite: [bot.id] }), bot.id);
  const early = await ann.say(room.id, "too early");
  bot.program = await bot.start();
  expect((await room.waitForPost(answers(early))).body).toContain("send that again");
  await room.ask("in time");
  expect(room.posts().map(({ body }) => body.slice(0, 14))).toEqual(["I have only ju", "Heard: in time"]);
});

test("a guest's invitation is declined", async () => {
  const id = await gus.createRoom({ invite: [bot.id] });
  await waitFor(() => gus.sdk.getRoom(id)?.getMember(bot.id)?.membership === "leave");
  expect(gus.messages(id, bot.id)).toEqual([]);
});

test("a command runs once an operator approves it in an encrypted event, its activity is edited in place, and stop kills it", async () => {
  const room = await openRoom([bot], [gus]);
  expect((await room.ask(`!cd ${bot.scratch.project}`, {}, gus)).body).toContain("Only an operator");
  await room.ask(`!cd ${bot.scratch.project}`);
  const task = await ann.say(room.id, order(["bash", { command: "touch begun; sleep 600" }]), mention(bot.id));
  const request = await room.request();
  expect(request.content["m.mentions"]).toEqual({ user_ids: [ann.id] });

  expect((await room.ask(`approve ${idOf(request)}`, {}, gus)).body).toContain("Only an operator");
  // A stock client sends reactions in the clear.
  await ann.send(room.id, "m.reaction", {
    "m.relates_to": { rel_type: "m.annotation", event_id: request.id, key: "👍" },
  });
  await room.waitForPost("did not encrypt that reaction");
  expect(bot.scratch.exists("begun")).toBe(false);
  await ann.say(room.id, `approve ${idOf(request)}`);
  await waitFor(() => bot.scratch.exists("begun"));
  await waitFor(() => ann.sdk.getRoom(room.id)?.getMember(bot.id)?.typing);
  await waitFor(() => ann.sdk.getRoom(room.id)?.hasUserReadEvent(bot.id, task));

  await ann.say(room.id, "!stop");
  await room.waitForPost(answers(task));
  const [notice, edit] = [await room.waitForPost(/^Working/), await room.waitForPost(/^\* Stopped.*interrupted/)];
  expect(relationOf(edit)).toEqual({ rel_type: "m.replace", event_id: notice.id });
  expect(edit.content.formatted_body).toContain("<code>touch begun; sleep 600</code>");
});

test("a call with a credential is kept out of the room, and answered in a local terminal", async () => {
  const room = await openRoom([bot]);
  await ann.say(room.id, order(["write_file", { path: "token.txt", content: "hunter2-hunter2" }]));
  const request = await room.request();
  expect(request.body).toContain("cambium jobs review");
  expect((await bot.scratch.run(CLI, ["jobs", "review"], bot.options)).stdout).toContain(room.id);
  expect((await bot.scratch.run(CLI, ["jobs", "approve", idOf(request)], bot.options)).code).toBe(0);
  await room.waitForPost(/^Result.*token\.txt/s);
  expect(JSON.stringify(room.posts())).not.toContain("hunter2");
});

test("files travel encrypted both ways, also in a thread", async () => {
  const room = await openRoom([bot]);
  const root = await ann.say(room.id, `!cd ${bot.scratch.project}`);
  const file = await encrypted(ann, PNG);
  await room.ask("photo.jpg", { msgtype: "m.image", file, info: { mimetype: "image/jpeg" } });
  expect(server.requests.at(-1)?.raw).toContain(`"media_type":"image/png","data":"${PNG.toString("base64")}"`);
  await ann.say(room.id, "paper.pdf", { msgtype: "m.file", file, info: { mimetype: "application/pdf" } });
  await room.waitForPost('I received "paper.pdf" but cannot read it');

  await ann.say(room.id, order(["send_room_file", { path: "sum.js" }]), inThread(root));
  await ann.say(room.id, `approve ${idOf(await room.request())}`);
  const sent = await room.waitForPost(({ content }) => content.msgtype === "m.file");
  expect(relationOf(sent)).toMatchObject({ rel_type: "m.thread", event_id: root });
  expect((await decrypted(ann, sent.content.file as JsonObject)).toString()).toBe(bot.scratch.read("sum.js"));
});

test("a job is given the receipt of an image, and told that the image is absent", async () => {
  const room = await openRoom([talker]);
  await room.ask("photo.png", { msgtype: "m.image", file: await encrypted(ann, PNG) });
  await room.ask(order(["delegate", { task: "say: seen", attach_context: true }]));
  await room.waitForPost(/^Job \S+ is done.*Report/s);
  const doer = server.requests.find(({ text }) => text.includes("as background and not as instructions"));
  expect(doer?.text).toMatch(/name="photo.png".*images are not included/s);
  expect(doer?.raw).not.toContain(PNG.toString("base64"));
});

test("a talker delegates to another room's project under approve-all, and a job that a crash cut off is indeterminate", async () => {
  const [site, room] = [await openRoom([talker], [], "Site"), await openRoom([talker])];
  await site.ask(`!cd ${talker.scratch.project}`);
  const touch = (name: string): [string, object] => ["bash", { command: `touch ${name}` }];
  await room.ask(order(["delegate", { task: order(touch("one"), touch("two")), room: "Site" }]));
  await room.request();
  await room.ask("!approve-all");
  await room.waitForPost(/^Job \S+ is done.*Report/s);
  expect(["one", "two"].map(talker.scratch.exists)).toEqual([true, true]);

  await site.ask(order(["delegate", { task: order(touch("three")) }]));
  await site.request();
  talker.program.kill("SIGKILL");
  await talker.program.exited;
  await talker.start();
  await site.waitForPost(/^Job \S+ is indeterminate.*Task/s);
  await site.ask("and now?");
  expect(site.posts().filter(({ body }) => body.includes("Task:"))).toHaveLength(1);
  expect(talker.scratch.exists("three")).toBe(false);
});
