import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { recoveryKeyFile } from "@cambium/matrix/client";
import { waitFor } from "@cambium/testkit";
import { type CryptoApi, VerificationPhase } from "matrix-js-sdk/lib/crypto-api/index.js";
import { afterAll, expect, inject, test } from "vitest";
import { startListener } from "./listener.ts";
import { startPerson } from "./people.ts";
import { type HomeserverProxy, startProxy } from "./proxy.ts";

const server = inject("homeserver");
const alice = await startPerson(server, "alice");
const crypto = alice.sdk.getCrypto() as CryptoApi;
afterAll(() => alice[Symbol.asyncDispose]());

const notice = (body: string): { msgtype: string; body: string } => ({ msgtype: "m.notice", body });

/** Keeps room keys out of the bot's syncs until the returned function is called. */
function holdBackKeys(proxy: HomeserverProxy): () => void {
  const held: unknown[] = [];
  let released = false;
  proxy.intercept = async ({ url }, pass) => {
    if (!url.pathname.endsWith("/sync")) return pass();
    const sync = (await (await pass()).json()) as { to_device?: { events: unknown[] } };
    held.push(...(sync.to_device?.events ?? []));
    return Response.json({ ...sync, to_device: { events: released ? held.splice(0) : [] } });
  };
  return () => {
    released = true;
  };
}

test("the same device reads and writes after a restart, with a key that was rotated while it was down", async () => {
  await using bot = await startListener(server);
  const room = await bot.meet(alice);
  await alice.say(room, "one");
  await bot.waitToHear("one");
  const identity = await bot.client.identity();

  await bot.stop();
  await crypto.forceDiscardSession(room);
  await alice.say(room, "two");
  await bot.start({ password: undefined });

  expect(await bot.waitToHear("two")).toMatchObject({ encrypted: true, verified: false });
  expect(await bot.client.identity()).toEqual(identity);
  await bot.client.send(room, "m.room.message", notice("half \ud83d"));
  expect(await alice.waitForMessage(room, bot.id, "half \ufffd")).toMatchObject({ encrypted: true });
  expect(await crypto.getDeviceVerificationStatus(bot.id, identity.deviceId)).toMatchObject({ signedByOwner: true });
});

test("a message whose key comes a sync later keeps its place, and is not reported", async () => {
  await using proxy = await startProxy(server);
  await using bot = await startListener(proxy.url);
  const release = holdBackKeys(proxy);
  const room = await bot.meet(alice);
  await alice.say(room, "early");
  await waitFor(() => /error decrypting/i.test(JSON.stringify(bot.logged)));
  release();
  await alice.say(room, "later");
  await bot.waitToHear("later");

  expect(bot.heard()).toEqual(["early", "later"]);
  expect(bot.updates.map(({ kind }) => kind)).not.toContain("undecryptable");
});

test("a message without its key is reported once, and runs when the key comes after a restart unless withdrawn", async () => {
  await using proxy = await startProxy(server);
  await using bot = await startListener(proxy.url);
  const release = holdBackKeys(proxy);
  const room = await bot.meet(alice);
  const ids = [await alice.say(room, "withdrawn"), await alice.say(room, "locked")];
  const reports = (): unknown[] => bot.updates.filter(({ kind }) => kind === "undecryptable");
  await waitFor(() => reports().length === 2);
  await bot.stop();
  await alice.sdk.redactEvent(room, String(ids[0]));
  await bot.start();
  release();
  await alice.say(room, "next");
  await bot.waitToHear("locked");
  await bot.waitToHear("next");

  expect(reports()).toMatchObject(ids.map((id) => ({ event: { id }, reason: "its key has not arrived" })));
  expect(bot.heard().toSorted()).toEqual(["locked", "next"]);
});

test("nothing is sent in plain text to an encrypted room: not with e2ee off, nor before the sync has told", async () => {
  await using proxy = await startProxy(server);
  await using bot = await startListener(proxy.url);
  const room = await bot.meet(alice, { encrypted: false });
  await waitFor(() => bot.client.room(room)?.members.length === 2);
  await bot.client.drain();
  await alice.sdk.sendStateEvent(room, "m.room.encryption" as never, { algorithm: "m.megolm.v1.aes-sha2" } as never);
  await bot.client.send(room, "m.room.message", notice("secret"));
  expect(await alice.waitForMessage(room, bot.id, "secret")).toMatchObject({ encrypted: true });

  await bot.stop();
  await bot.start({ e2ee: false });
  await expect(bot.client.send(room, "m.room.message", notice("leak"))).rejects.toThrow(/Turn matrix.e2ee on/);
  await expect(bot.client.upload(room, Buffer.from("leak"), "text/plain")).rejects.toThrow(/Turn matrix.e2ee on/);
});

test("the recovery key gives a new device the account's identity and its old messages", async () => {
  await using bot = await startListener(server);
  const room = await bot.meet(alice);
  const id = await alice.say(room, "remember me");
  await bot.waitToHear("remember me");
  const before = await bot.client.identity();
  const headers = { authorization: `Bearer ${bot.registered.token}` };
  await waitFor(async () => {
    const backup = await fetch(`${server}/_matrix/client/v3/room_keys/version`, { headers });
    return ((await backup.json()) as { count: number }).count > 0;
  });
  await bot.stop();
  const recovery_key = readFileSync(recoveryKeyFile(bot.directory), "utf8");
  rmSync(bot.directory, { recursive: true });

  await bot.start();
  expect(JSON.stringify(bot.logged)).toContain("Set matrix.recovery_key");
  await bot.stop();
  await expect(bot.start({ recovery_key: "nonsense" })).rejects.toThrow("matrix.recovery_key is not a recovery key");
  const { encodedPrivateKey } = await crypto.createRecoveryKeyFromPassphrase();
  await expect(bot.start({ recovery_key: encodedPrivateKey })).rejects.toThrow("is not the recovery key of");
  await bot.start({ recovery_key });

  const after = await bot.client.identity();
  expect(after.deviceId).not.toBe(before.deviceId);
  expect(after.masterKey).toBe(before.masterKey);
  await waitFor(async () => (await bot.client.event(room, id))?.content.body === "remember me");
  await waitFor(async () => (await crypto.getDeviceVerificationStatus(bot.id, after.deviceId))?.signedByOwner);
  expect(bot.heard()).toEqual(["remember me"]);
  expect(readFileSync(join(bot.directory, "matrix.db")).includes("remember me")).toBe(false);
});

test("an operator verifies the bot by comparing emoji with its log", async () => {
  await crypto.bootstrapCrossSigning({});
  await using bot = await startListener(server, { operators: [alice.id] });
  const room = await bot.meet(alice);
  await waitFor(() => crypto.userHasCrossSigningKeys(bot.id));
  const request = await crypto.requestVerificationDM(bot.id, room);
  await waitFor(() => request.phase === VerificationPhase.Ready);
  // A person takes a while to go on, and the bot's garbage is collected meanwhile.
  await alice.say(room, "wait");
  await bot.waitToHear("wait");
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  const verifier = await request.startVerification("m.sas.v1");
  const verified = verifier.verify();
  const { sas, confirm } = await waitFor(() => verifier.getShowSasCallbacks());

  const shown = await waitFor(() => bot.logged.find((line) => "emoji" in line));
  expect(shown).toMatchObject({ operator: alice.id, emoji: sas.emoji?.map((pair) => pair.join(" ")).join(", ") });
  await confirm();
  await verified;
  await waitFor(async () => (await crypto.getUserVerificationStatus(bot.id)).isCrossSigningVerified());

  await alice.say(room, "hello");
  expect(await bot.waitToHear("hello")).toMatchObject({ verified: false });
  expect(bot.heard()).toEqual(["wait", "hello"]);
});

test("another bot's events count as verified only under the master key that is trusted", async () => {
  await using peer = await startListener(server);
  const { masterKey = "" } = await peer.client.identity();
  await using bot = await startListener(server, { trusted_keys: { [peer.id]: masterKey } });
  const room = await peer.client.createRoom({ name: "Bots", invite: [bot.id] });
  await waitFor(() => bot.client.room(room));
  await peer.client.send(room, "m.room.message", notice("one"));
  expect(await bot.waitToHear("one")).toMatchObject({ encrypted: true, verified: true });

  await bot.stop();
  await bot.start({ trusted_keys: { [peer.id]: "A".repeat(43) } });
  await peer.client.send(room, "m.room.message", notice("two"));
  expect(await bot.waitToHear("two")).toMatchObject({ encrypted: true, verified: false });

  // The password alone makes a device, but cannot sign it.
  await Promise.all([bot.stop(), peer.stop()]);
  rmSync(peer.directory, { recursive: true });
  await Promise.all([bot.start(), peer.start()]);
  await peer.client.send(room, "m.room.message", notice("three"));
  expect(await bot.waitToHear("three")).toMatchObject({ encrypted: true, verified: false });
});
