import { readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { openBotDatabase } from "../../src/bot/database.ts";
import { echo, startRig } from "./rig.ts";

const TOKEN = "s3cret-token-of-the-test";
const BEARER = { authorization: `Bearer ${TOKEN}` };

async function serve(script = echo, { webhook = {}, ...config } = {}) {
  const rig = await startRig(script, {
    config: { webhook: { enabled: true, port: 0, auth_token: TOKEN, ...webhook }, ...config },
  });
  const url = () => rig.bot.services.channels.find(({ name }) => name === "webhook").url;
  const raw = (body, headers = BEARER) => fetch(url(), { method: "POST", headers, body, duplex: "half" });
  const post = (message, headers) => raw(JSON.stringify(message), headers);
  const pull = (query, headers = BEARER) => fetch(`${url()}/outbound?${new URLSearchParams(query)}`, { headers });
  const replies = async (query) => (await (await pull(query)).json()).messages;
  async function ask(chatId, id, content = id) {
    expect((await post({ chatId, id, content })).status).toBe(202);
    return waitFor(async () => (await replies({ chatId })).find(({ replyTo }) => replyTo === id));
  }
  return Object.assign(rig, { url, raw, post, pull, replies, ask });
}

test("replies are read by chat and cursor, and reading removes nothing", async () => {
  await using hook = await serve(echo, { webhook: { path: "/in/v1/" } });
  const odd = "ü/..&'\"=? %";
  const [first, other, second] = [await hook.ask("a", "m1"), await hook.ask(odd, "m1"), await hook.ask("a", "m2")];

  expect(hook.url()).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/in\/v1$/);
  expect(first).toMatchObject({ chatId: "a", replyTo: "m1", kind: "answer", content: expect.stringContaining("m1") });
  expect(await hook.replies({ chatId: "a" })).toEqual([first, second]);
  expect(await hook.replies({ chatId: "a", limit: 1, after: "" })).toEqual([first]);
  expect(await hook.replies({ chatId: "a", after: first.cursor })).toEqual([second]);
  expect(await hook.replies({})).toEqual([first, other, second]);
  expect((await hook.pull({ after: "-1" })).status).toBe(400);
});

test("a command is run as one, and the sender is the message's while the role is not", async () => {
  await using hook = await serve();
  await hook.post({ chatId: 7, id: "m0", content: "Hello", senderId: "ann", role: "admin", door: "terminal" });
  await hook.ask("7", "m1");
  expect((await hook.ask("7", "m2", "/dlq list")).content).toMatch(/admin/i);
  const inputs = await hook.bot.services.queue.withSession({ channel: "webhook", id: "7" }, (session) =>
    Array.fromAsync(session.history(["input"])),
  );
  expect(inputs[0].origin).toMatchObject({ door: "webhook", sender: "ann", role: "normal" });
  expect(hook.server.requests).toHaveLength(2);
});

test("every request needs the token, in any of its headers", async () => {
  await using hook = await serve();
  const wrong = [{}, { authorization: TOKEN }, { authorization: `Bearer ${TOKEN}x` }, { "x-cambium-token": "" }];
  for (const headers of wrong) {
    expect((await hook.post({ chatId: "a", content: "x" }, headers)).status).toBe(401);
    expect((await hook.pull({}, headers)).status).toBe(401);
  }
  for (const headers of [
    { authorization: `bearer ${TOKEN}` },
    { "x-cambium-token": TOKEN },
    { "x-corebot-token": TOKEN },
  ])
    expect((await hook.pull({}, headers)).status).toBe(200);
  expect(hook.bot.services.queue.chats()).toEqual([]);
});

test("without a token one is made, kept private and used again", async () => {
  await using hook = await serve(echo, { webhook: { auth_token: "" } });
  const file = join(hook.scratch.cambiumHome, "secrets/webhook_token");
  const token = readFileSync(file, "utf8").trim();
  await hook.restart();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await hook.pull({}, {})).status).toBe(401);
  expect((await hook.pull({}, { "x-cambium-token": token })).status).toBe(200);
});

test("bad JSON gets 400, too much 413 whether or not its length is declared, and neither is queued", async () => {
  await using hook = await serve(echo, { webhook: { max_body_bytes: 100 } });
  const large = JSON.stringify({ chatId: "a", content: "é".repeat(40) });
  for (const body of ["", "{", "[]", '{"chatId":"a"}']) expect((await hook.raw(body)).status).toBe(400);
  for (const body of [large, new Blob([large]).stream()]) {
    const response = await hook.raw(body);
    expect([response.status, (await response.json()).error]).toEqual([413, expect.stringContaining("max_body_bytes")]);
  }
  expect((await fetch(hook.url(), { headers: BEARER })).headers.get("allow")).toBe("POST");
  expect(hook.bot.services.queue.chats()).toEqual([]);
  expect((await hook.raw(new Blob(['{"chatId":"a",', '"content":"x"}']).stream())).status).toBe(202);
});

test("a client that reads nothing until it has sent 20 MB still gets its 413", async () => {
  await using hook = await serve();
  const { hostname, port, pathname } = new URL(hook.url());
  const body = Buffer.alloc(20e6, "x");
  const head = `POST ${pathname} HTTP/1.1\r\nhost: ${hostname}\r\nauthorization: Bearer ${TOKEN}\r\n`;
  const socket = connect(Number(port), hostname);
  socket.write(`${head}connection: close\r\ncontent-length: ${body.length}\r\n\r\n`);
  await new Promise((resolve, reject) => socket.on("error", reject).write(body, (error) => error || resolve()));
  expect(Buffer.concat(await socket.toArray()).toString()).toMatch(/^HTTP\/1.1 413 .*max_body_bytes/s);
});

test.each([
  [{ per_chat_rate_limit_max: 1 }, "rate limit"],
  [{ max_pending_inbound: 1 }, "queue is full"],
])("overload gets 429 with Retry-After: %o", async (bus, words) => {
  await using hook = await serve([{ text: "Late.", fault: { type: "hang" } }], {
    bus: { ...bus, drain_timeout_ms: 0 },
  });
  await hook.post({ chatId: "a", content: "one" });
  const response = await hook.post({ chatId: "a", content: "two" });
  expect([response.status, (await response.json()).error]).toEqual([429, expect.stringContaining(words)]);
  expect(response.headers.get("retry-after")).toMatch(/^[1-9]\d*$/);
});

test("a port that is taken fails the start and names the setting", async () => {
  await using hook = await serve();
  await using other = await serve();
  const webhook = { enabled: true, port: Number(new URL(hook.url()).port) };
  await expect(other.restart({ config: { webhook } })).rejects.toThrow(/is in use.*webhook\.port/);
});

test("a stored reply names its session, so that a purge reaches it", async () => {
  await using hook = await serve();
  await hook.ask("a", "m1");
  const { journal, dirs } = hook.bot.services;
  const { id } = await journal.find("webhook:a");
  const db = await openBotDatabase(dirs);
  expect(db.all("SELECT session FROM webhook_replies")).toEqual([{ session: id }]);
  db.close();
});

test("metadata comes back with the reply and stays from the model, which is told when a late message was written", async () => {
  await using hook = await serve(() => "ok");
  const metadata = { ticket: "T-4711", tags: [1, null] };
  await hook.post({ chatId: "a", content: "Fresh", createdAt: Date.now(), metadata });
  await hook.post({ chatId: "a", content: "Stale", createdAt: "2020-02-03T04:05:06+01:00" });
  await hook.ask("a", "plain");
  expect((await hook.replies({ chatId: "a" })).map((reply) => reply.metadata)).toEqual([
    metadata,
    undefined,
    undefined,
  ]);
  const { text } = hook.server.requests.at(-1);
  expect(text.match(/written at \S+\s*\w+/g)).toEqual([expect.stringMatching(/2020-02-03T03:05:06.*Stale/s)]);
  expect(text).not.toContain("T-4711");
});

test("it listens at webhook.host", async () => {
  await using hook = await serve(echo, { webhook: { host: "localhost" } });
  expect([new URL(hook.url()).hostname, (await hook.pull({})).status]).toEqual(["localhost", 200]);
});
