import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import { afterAll, expect, inject, test, vi } from "vitest";
import { masterKeyOf } from "../../packages/matrix/src/client/encryption.ts";
import { type Listener, startListener } from "./listener.ts";
import { startPerson } from "./people.ts";
import { startProxy } from "./proxy.ts";

vi.mock("../../packages/matrix/src/client/encryption.ts", { spy: true });

const server = inject("homeserver");
const alice = await startPerson(server, "alice");
afterAll(() => alice[Symbol.asyncDispose]());

async function logOutEverywhere({ registered }: Listener): Promise<void> {
  const headers = { authorization: `Bearer ${registered.token}` };
  expect((await fetch(`${server}/_matrix/client/v3/logout/all`, { method: "POST", headers })).ok).toBe(true);
}

test("its files are private, one process has the device, and wrong settings name their fix", async () => {
  await using bot = await startListener(server);
  for (const file of readdirSync(bot.directory)) expect(statSync(join(bot.directory, file)).mode & 0o777).toBe(0o600);
  await expect(bot.start()).rejects.toThrow(/Another process is using the Matrix device/);
  const { deviceId } = await bot.client.identity();
  await bot.stop();

  await expect(bot.start({ access_token: bot.registered.token })).rejects.toThrow(
    new RegExp(`belongs to device ${bot.registered.deviceId} .* holds the keys of device ${deviceId}`),
  );
  await expect(bot.start({ user: "other" })).rejects.toThrow(/matrix.user is other, but .* belongs to @bot/);
  await expect(bot.start({ server: `${server}/elsewhere`, password: undefined })).rejects.toThrow(/not logged in to/);

  rmSync(bot.directory, { recursive: true });
  await expect(bot.start({ password: "wrong" })).rejects.toThrow(/Check the user name and password/);
  await expect(bot.start({ access_token: "wrong" })).rejects.toThrow(/matrix.access_token was refused/);
  await expect(bot.start({ server: `${server}/elsewhere` })).rejects.toThrow(/does not answer as a Matrix homeserver/);
  await expect(bot.start({ user: alice.id, access_token: alice.token })).rejects.toThrow(/token is another client's/);

  rmSync(bot.directory, { recursive: true });
  await bot.start({ access_token: bot.registered.token, password: undefined });
  expect(await bot.client.identity()).toMatchObject({ deviceId: bot.registered.deviceId });
});

test.each(["password", "refresh token"])("an expired token is replaced by its %s, keeping the device", async (way) => {
  await using proxy = await startProxy(server);
  let latest = "";
  let expired = "";
  const calls: string[] = [];
  proxy.intercept = async ({ url, headers }, pass) => {
    latest = headers.get("authorization") ?? latest;
    if (headers.get("authorization") === expired) {
      return Response.json({ errcode: "M_UNKNOWN_TOKEN", soft_logout: true }, { status: 401 });
    }
    if (/\/(login|refresh)$/.test(url.pathname)) calls.push(url.pathname.replace(/.*\//, ""));
    if (way === "password" || !url.pathname.endsWith("/login")) return pass();
    return Response.json({ expires_in_ms: 60_000, ...((await (await pass()).json()) as object) });
  };
  await using bot = await startListener(proxy.url);
  await bot.stop();
  await bot.start(way === "password" ? {} : { password: undefined });
  const room = await bot.meet(alice);
  const identity = await bot.client.identity();

  calls.length = 0;
  expired = latest;
  await bot.client.send(room, "m.room.message", { msgtype: "m.notice", body: "still here" });
  await alice.say(room, "good");

  await bot.waitToHear("good");
  await alice.waitForMessage(room, bot.id, "still here");
  expect(calls).toEqual([way === "password" ? "login" : "refresh"]);
  expect(await bot.client.identity()).toEqual(identity);
});

test("a device that is logged out is replaced by a signed one, which does not repeat its posts", async () => {
  await using bot = await startListener(server);
  const room = await bot.meet(alice);
  const before = await bot.client.identity();
  const post = { transactionId: "post", attemptedAt: Date.now() };
  const sent = await bot.client.send(room, "m.room.message", { msgtype: "m.notice", body: "once" }, post);

  await logOutEverywhere(bot);
  await waitFor(async () => (await bot.client.identity()).deviceId !== before.deviceId && !bot.client.unready());
  const after = await bot.client.identity();
  expect(after.masterKey).toBe(before.masterKey);
  expect(await bot.client.send(room, "m.room.message", { msgtype: "m.notice", body: "once" }, post)).toBe(sent);

  const status = () => alice.sdk.getCrypto()?.getDeviceVerificationStatus(bot.id, after.deviceId);
  await waitFor(async () => (await status())?.signedByOwner);
  await alice.say(room, "new device?");
  await bot.waitToHear("new device?");
});

test("an identity that is being read while its device is replaced is that of the new device", async () => {
  await using bot = await startListener(server);
  const before = await bot.client.identity();
  const replaced = (): boolean => bot.logged.filter(({ message }) => message.includes("device is ready")).length > 1;
  vi.mocked(masterKeyOf).mockImplementationOnce(async (sdk, userId) => {
    await logOutEverywhere(bot);
    await waitFor(replaced);
    return masterKeyOf(sdk, userId);
  });

  const after = await bot.client.identity();
  expect(after.deviceId).not.toBe(before.deviceId);
  expect(after.masterKey).toBe(before.masterKey);
});

test("without a password, being logged out makes it unready and then refuse to start, naming the fix", async () => {
  await using bot = await startListener(server, { e2ee: false });
  await bot.stop();
  await bot.start({ password: undefined });
  await logOutEverywhere(bot);
  const room = await alice.createRoom({ invite: [bot.id], encrypted: false });

  expect(await waitFor(() => bot.client.unready())).toMatch(/was logged out. Run "cambium-bot configure"/);
  await bot.stop();
  await expect(bot.start({ password: undefined })).rejects.toThrow(/was logged out/);
  await bot.start();
  await alice.waitForJoin(room, bot.id);
});
