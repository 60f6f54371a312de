import { randomBytes, subtle } from "node:crypto";
import { MAX_CONTENT_BYTES } from "@cambium/matrix/client";
import type { JsonObject } from "@cambium/protocol";
import { afterAll, afterEach, expect, inject, test } from "vitest";
import { startListener } from "./listener.ts";
import { startPerson } from "./people.ts";
import { startProxy } from "./proxy.ts";

const server = inject("homeserver");
const proxy = await startProxy(server);
const alice = await startPerson(server, "alice");
const bot = await startListener(proxy.url);
afterAll(async () => {
  for (const each of [bot, alice, proxy]) await each[Symbol.asyncDispose]();
});
afterEach(() => {
  proxy.intercept = undefined;
});

const post = (room: string, body: string, options?: { transactionId: string; attemptedAt?: number }): Promise<string> =>
  bot.client.send(room, "m.room.message", { msgtype: "m.notice", body }, options);

async function bodiesUpTo(room: string, last: string): Promise<string[]> {
  await alice.waitForMessage(room, bot.id, last);
  return alice.messages(room, bot.id).map(({ body }) => body);
}

test.each([
  ["Retry-After", () => Response.json({}, { status: 429, headers: { "retry-after": "1" } })],
  ["retry_after_ms", () => Response.json({ errcode: "M_LIMIT_EXCEEDED", retry_after_ms: 200 }, { status: 429 })],
])("a 429 with %s is waited out under the same id, and no id is reused after a restart", async (_, limited) => {
  const room = await bot.meet(alice);
  const paths: string[] = [];
  proxy.intercept = ({ url }, pass) =>
    url.pathname.includes("/send/") && paths.push(url.pathname) === 2 ? limited() : pass();
  for (const part of ["part 1", "part 2", "part 3"]) await post(room, part);
  await bot.stop();
  await bot.start();
  await post(room, "new");

  expect(await bodiesUpTo(room, "new")).toEqual(["part 1", "part 2", "part 3", "new"]);
  expect(paths[2]).toBe(paths[1]);
  expect(new Set(paths).size).toBe(4);
});

test("a post whose answer was lost is not repeated, even when the homeserver has forgotten its id", async () => {
  const room = await bot.meet(alice);
  proxy.intercept = async ({ url }, pass) => {
    const response = await pass();
    return url.pathname.includes("/send/") ? Promise.reject(new Error("lost")) : response;
  };
  await expect(post(room, "once", { transactionId: "a" })).rejects.toMatchObject({ kind: "unavailable" });
  proxy.intercept = undefined;
  const id = await post(room, "once", { transactionId: "a", attemptedAt: Date.now() });

  let sends = 0;
  proxy.intercept = ({ url }, pass) => {
    if (url.pathname.includes("/send/")) sends++;
    return pass();
  };
  const attemptedAt = Date.now() - 25 * 3_600_000;
  expect(await post(room, "once", { transactionId: "a", attemptedAt })).toBe(id);
  expect(sends).toBe(0);
  await post(room, "never arrived", { transactionId: "b", attemptedAt });
  expect(await bodiesUpTo(room, "never arrived")).toEqual(["once", "never arrived"]);
});

test("the largest content fits in an encrypted event, and a byte more is refused", async () => {
  const room = await bot.meet(alice);
  const body = "x".repeat(MAX_CONTENT_BYTES - JSON.stringify({ msgtype: "m.notice", body: "" }).length);
  await post(room, body);
  await alice.waitForMessage(room, bot.id, body);
  await expect(post(room, `${body}x`)).rejects.toMatchObject({ kind: "too_large" });
  await expect(post("!nowhere:localhost", "hello")).rejects.toMatchObject({ kind: "forbidden" });
});

const CTR = (counter: Uint8Array<ArrayBuffer>) => ({ name: "AES-CTR", counter, length: 64 });
const store = async (bytes: Uint8Array<ArrayBuffer>): Promise<string> =>
  (await alice.sdk.uploadContent(bytes as never)).content_uri;

test("it reads plain and encrypted files from authenticated media, checking their hash and size", async () => {
  const bytes = randomBytes(100_000);
  const key = await subtle.generateKey({ name: "AES-CTR", length: 256 }, true, ["encrypt", "decrypt"]);
  const iv = Buffer.concat([randomBytes(8), Buffer.alloc(8)]);
  const ciphertext = Buffer.from(await subtle.encrypt(CTR(iv), key, bytes));
  const file = {
    v: "v2",
    url: await store(ciphertext),
    key: (await subtle.exportKey("jwk", key)) as JsonObject,
    iv: iv.toString("base64"),
    hashes: { sha256: Buffer.from(await subtle.digest("SHA-256", ciphertext)).toString("base64") },
  };
  const url = await store(bytes);
  const download = (content: JsonObject, maxBytes = bytes.length) => bot.client.download(content, { maxBytes });

  expect(bytes.equals(await download({ url }))).toBe(true);
  expect(bytes.equals(await download({ file }))).toBe(true);
  await expect(download({ file }, bytes.length - 1)).rejects.toMatchObject({ kind: "too_large" });
  await expect(download({ file: { ...file, url } })).rejects.toThrow(/does not match its checksum/);
  await expect(download({ url: "mxc://localhost/missing" })).rejects.toMatchObject({ kind: "not_found" });
});

test("what it uploads for an encrypted room is ciphertext that another client can read", async () => {
  const room = await bot.meet(alice);
  const bytes = Buffer.from("the quarterly figures");
  const source = await bot.client.upload(room, bytes, "text/plain");
  const { file } = source as unknown as { file: { url: string; iv: string; key: JsonWebKey } };
  const address = String(alice.sdk.mxcUrlToHttp(file.url, undefined, undefined, undefined, false, true, true));
  const stored = Buffer.from(
    await (await fetch(address, { headers: { authorization: `Bearer ${alice.token}` } })).bytes(),
  );

  expect(stored.equals(bytes)).toBe(false);
  const key = await subtle.importKey("jwk", file.key, "AES-CTR", false, ["decrypt"]);
  expect(Buffer.from(await subtle.decrypt(CTR(Buffer.from(file.iv, "base64")), key, stored))).toEqual(bytes);
});
