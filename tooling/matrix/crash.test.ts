import { setTimeout as sleep } from "node:timers/promises";
import { type RecordedRequest, waitFor } from "@cambium/testkit";
import type { CryptoApi } from "matrix-js-sdk/lib/crypto-api/index.js";
import { expect, inject, test } from "vitest";
import { BOT, stage } from "../../apps/bot/test/stage.ts";
import { register, startPerson } from "./people.ts";
import { startProxy } from "./proxy.ts";
import { startSynapse } from "./synapse.ts";

const KILLS = 25;
const PER_KILL = 4;

/** A Synapse that this test may kill. One that was given cannot be restarted, so it is cut off for a while instead. */
async function disposableHomeserver(): Promise<AsyncDisposable & { url: string; restart(): Promise<void> }> {
  const python = inject("synapse");
  if (python) return startSynapse(python);
  const proxy = await startProxy(inject("homeserver"));
  return Object.assign(proxy, {
    async restart() {
      proxy.intercept = () => Promise.reject(new Error("down"));
      await sleep(3000);
      proxy.intercept = undefined;
    },
  });
}

test("100 encrypted messages get one readable answer each, through 25 kills and a homeserver restart", {
  timeout: 600_000,
}, async () => {
  await using homeserver = await disposableHomeserver();
  await using alice = await startPerson(homeserver.url, "alice");
  const account = await register(homeserver.url, "bot");
  const matrix = { server: homeserver.url, user: account.id, password: account.password, operators: [alice.id] };
  const answer = ({ lastText }: RecordedRequest): string => `answer ${lastText.match(/(?<=question )\d+/g)?.at(-1)}`;
  await using bot = await stage(answer, { config: { matrix } });
  let running = await bot.start();
  const room = await alice.createRoom({ invite: [account.id] });
  await alice.waitForJoin(room, account.id);
  const said = (): string[] => alice.messages(room, account.id).map(({ body }) => body);

  let asked = 0;
  async function askSome(newKey: boolean): Promise<void> {
    // A new room key makes the kill a threat to the key store as well as to the queue.
    if (newKey) await (alice.sdk.getCrypto() as CryptoApi).forceDiscardSession(room);
    for (let n = 0; n < PER_KILL; n++) await alice.say(room, `question ${asked++}`);
  }

  for (let kill = 0; kill < KILLS; kill++) {
    const asking = askSome(kill % 2 === 0);
    if (kill === 12) {
      await asking;
      await homeserver.restart();
    }
    // Mostly while it is at work, however fast this machine is, and now and then while it starts.
    const requests = bot.server.requests.length;
    if (kill % 5 !== 4) await waitFor(() => bot.server.requests.length > requests, { timeoutMs: 120_000 });
    await sleep(Math.random() * (kill % 5 === 4 ? 1000 : 300));
    expect(await running.kill("SIGKILL")).toMatchObject({ signal: "SIGKILL" });
    await asking;
    running = bot.scratch.start(BOT, [], { server: bot.server, wire: "chat" }) as typeof running;
  }

  // The room is answered in order, so nothing can follow the answer to this.
  await alice.say(room, `question ${asked}`);
  await waitFor(() => said().includes(`answer ${asked}`), { timeoutMs: 180_000 }).catch(() => {});
  expect(said(), running.stderr).toEqual(Array.from({ length: KILLS * PER_KILL + 1 }, (_, n) => `answer ${n}`));
  expect(alice.messages(room, account.id).every(({ encrypted }) => encrypted)).toBe(true);
  expect(bot.server.refusals).toEqual([]);
});
