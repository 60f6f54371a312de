import { readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import type { HeartbeatStatus } from "@cambium/dispatch";
import type { JsonObject } from "@cambium/protocol";
import { type Reply, type Script, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { folderOf } from "../../src/bot/roles.ts";
import type { BotOptions } from "../../src/index.ts";
import { type Rig, startRig } from "./rig.ts";

const PROMPT = "Check the disk.";
const ADMIN = { chat: "boss", role: "admin" } as const;
const OFTEN = { enabled: true, interval_ms: 20, wake_retry_ms: 5 };

/** Heartbeats take the replies in turn, and then keep to the last. A message may spell out a call. */
async function beating(replies: (string | Reply)[], config: BotOptions["config"]): Promise<Rig> {
  const script: Script = ({ lastText }) => {
    if (lastText.includes(PROMPT)) return (replies.length > 1 ? replies.shift() : replies[0]) ?? "";
    const [, name, input] = /^call (\w+) (.*)$/m.exec(lastText) ?? [];
    return name ? { calls: [{ name, arguments: input ?? "" }] } : `heard ${lastText}`;
  };
  const rig = await startRig(script, { config });
  writeFileSync(join(rig.bot.services.cwd, "HEARTBEAT.md"), PROMPT);
  return rig;
}

const call = (name: string, input: JsonObject = {}): string => `call ${name} ${JSON.stringify(input)}`;
const statusOf = (rig: Rig) => rig.bot.services.figures.get("heartbeat")?.() as HeartbeatStatus;
const postedBy = ({ posts }: Rig) => posts.filter(({ replyTo }) => replyTo?.startsWith("heartbeat:"));

test("an empty reply, an ack and a repeat are not posted, also after a restart", async () => {
  const replies = ["", "HEARTBEAT_OK", "The disk is full."];
  await using rig = await beating(replies, { heartbeat: OFTEN });
  await rig.ask("Hello.");
  await waitFor(() => statusOf(rig).skips.duplicate);
  expect(statusOf(rig)).toMatchObject({ skips: { empty: 1, ack: 1 }, scopes: { delivery: { sent: 1, failed: 0 } } });

  await rig.restart();
  await waitFor(() => statusOf(rig).skips.duplicate);
  replies[0] = "The disk is on fire.";
  await waitFor(() => postedBy(rig).length > 1);

  expect(postedBy(rig).map(({ text }) => text)).toEqual(["The disk is full.", "The disk is on fire."]);
  expect(rig.server.requests.filter(({ text }) => text.includes("was empty"))).toEqual([]);
  expect(rig.server.refusals).toEqual([]);
});

test("a chat hears once of heartbeats that keep failing, and they leave no dead letters", async () => {
  await using rig = await beating([{ fault: { type: "status", status: 400, message: "Broken." } }], {
    heartbeat: OFTEN,
  });
  await rig.ask("Hello.");
  await waitFor(() => statusOf(rig).scopes.delivery.failed > 2);
  expect(await rig.ask("/dlq list", { role: "admin" })).toMatch(/no dead letters/i);
  await rig.bot.stop();
  expect(postedBy(rig)).toMatchObject([{ kind: "notice", text: expect.stringContaining("Broken.") }]);
});

test("an admin triggers, switches and inspects it", async () => {
  await using rig = await beating(["First.", "Second."], { heartbeat: { wake_debounce_ms: 1, wake_retry_ms: 5 } });
  await rig.ask("Hello.");
  expect(await rig.ask(call("heartbeat_trigger"), ADMIN)).toContain("is off");

  await rig.ask(call("heartbeat_trigger", { force: true, chat_id: "a" }), ADMIN);
  await waitFor(() => postedBy(rig).length === 1);
  await rig.ask(call("heartbeat_enable", { enabled: true }), ADMIN);
  await rig.ask(call("heartbeat_trigger", { reason: "A drill." }), ADMIN);
  await waitFor(() => postedBy(rig).length === 3);

  const heard = postedBy(rig).map(({ chat, text }) => `${chat.id} ${text}`);
  expect(heard.sort()).toEqual(["a First.", "a Second.", "boss Second."]);
  const status = await rig.ask(call("heartbeat_status"), ADMIN);
  for (const fact of ['"enabled": true', '"ack_token": "HEARTBEAT_OK"', '"chat": "test:a"'])
    expect(status).toContain(fact);
});

test("a normal chat has none of its tools, and cannot write its prompt", async () => {
  await using rig = await beating([], {});
  const prompt_path = join(folderOf(rig.bot.services, { channel: "test", id: "a" }), "beat.txt");
  await rig.restart({ config: { heartbeat: { prompt_path } } });
  for (const name of ["heartbeat_status", "heartbeat_trigger", "heartbeat_enable"]) {
    expect(await rig.ask(call(name, { enabled: true }))).toContain("admin");
  }
  expect(statusOf(rig).enabled).toBe(false);
  await rig.ask(call("write_file", { path: "other.txt", content: "x" }));
  await rig.ask(call("write_file", { path: "beat.txt", content: "x" }));
  expect(readdirSync(dirname(prompt_path))).toEqual(["other.txt"]);
});

test("a chat whose daily budget is spent hears so once, and its heartbeats cost nothing", async () => {
  await using rig = await beating(["News."], { heartbeat: OFTEN, daily_limits: { chat: { max_tokens: 1 } } });
  await rig.ask("Hello.");
  await waitFor(() => statusOf(rig).scopes.delivery.failed > 2);
  await rig.bot.stop();
  expect(postedBy(rig)).toMatchObject([{ text: expect.stringContaining("daily_limits") }]);
  expect(rig.server.requests).toHaveLength(1);
});

test("a heartbeat has its chat's present role, on the console too", async () => {
  await using rig = await beating(["HEARTBEAT_OK"], {});
  const input = new PassThrough();
  const config = { heartbeat: OFTEN, cli: { enabled: true } };
  await rig.restart({ config, console: { input, output: new PassThrough() } });
  const roles: string[] = [];
  rig.bot.services.on((event) => {
    if (event.type === "followed" && event.item.type === "turn_start" && event.item.origin.door === "heartbeat")
      roles.push(event.item.origin.role);
  });
  input.write("Hello.\n");
  expect(await waitFor(() => roles[0])).toBe("normal");
  input.write("/register admin\n");
  await waitFor(() => roles.includes("admin"));
});

test("a chat that an admin registers has heartbeats before it has spoken", async () => {
  await using rig = await beating(["News."], { heartbeat: OFTEN });
  await rig.ask(call("chat_register", { chat_id: "quiet" }), ADMIN);
  expect((await waitFor(() => postedBy(rig).find(({ chat }) => chat.id === "quiet"))).text).toBe("News.");
});

test("a deserted chat gets none, and a thread's go to its main chat", async () => {
  await using rig = await startRig(
    () => "News.",
    { config: { heartbeat: OFTEN } },
    { deserted: ({ id }) => id === "left", mainOf: (chat) => ({ ...chat, id: chat.id.replace(/#.*/, "") }) },
  );
  writeFileSync(join(rig.bot.services.cwd, "HEARTBEAT.md"), PROMPT);
  for (const chat of ["left", "room#1", "room#2"]) await rig.ask("Hello.", { chat });
  await waitFor(() => statusOf(rig).skips.no_reader && (statusOf(rig).skips.duplicate ?? 0) > 2);
  expect(postedBy(rig).map(({ chat }) => chat.id)).toEqual(["room"]);
});
