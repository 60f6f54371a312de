// What the bot adds to a homeserver's round trip, and its restart and memory with many rooms.
// Usage: npm run bench -- matrix [MESSAGES] [ROOMS]

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createScratch, type RunningProgram, startModelServer, waitFor } from "@cambium/testkit";
import { ClientEvent, type MatrixEvent, MatrixEventEvent } from "matrix-js-sdk";
import { freePort } from "../config/free-port.ts";
import { obtainSynapse } from "../matrix/obtain.ts";
import { type Registered, register, startPerson } from "../matrix/people.ts";
import { startSynapse } from "../matrix/synapse.ts";

const BOT = join(import.meta.dirname, "../../apps/bot/bin/cambium-bot.js");
const MESSAGES = Number(process.argv[2] ?? 30);
const ROOMS = Number(process.argv[3] ?? 200);
const WARM_UP = 3;
const AT_ONCE = 4;

const given = process.env.MATRIX_TEST_HOMESERVER;
const synapse = given ? undefined : await startSynapse(obtainSynapse());
const server = synapse?.url ?? String(given);
const alice = await startPerson(server, "alice");
const [account, echo] = [await register(server, "bot"), await register(server, "echo")];
const matrix = { server, user: account.id, password: account.password, operators: [alice.id] };
const model = await startModelServer({ script: () => "pong" });
const port = await freePort();
const scratch = createScratch({ git: false, config: { matrix, observability: { http: { enabled: true, port } } } });

async function startBot(): Promise<RunningProgram> {
  const running = scratch.start(BOT, [], { server: model, wire: "chat" });
  await waitFor(async () => (await fetch(`http://127.0.0.1:${port}/health/ready`).catch(() => undefined))?.ok);
  return running;
}

/** The least that any bot could do: bare HTTP, no encryption, nothing stored. Its time is the homeserver's own. */
async function answerBarely({ id, token }: Registered, room: string): Promise<void> {
  const call = async (method: string, path: string, body?: object): Promise<string> => {
    const init = { method, headers: { authorization: `Bearer ${token}` }, body: body ? JSON.stringify(body) : null };
    return (await fetch(`${server}/_matrix/client/v3/${path}`, init)).text();
  };
  await call("POST", `join/${room}`, {});
  for (let since = "", sent = 0; sent < WARM_UP + MESSAGES; ) {
    const sync = await call("GET", `sync?timeout=30000${since}`);
    since = `&since=${JSON.parse(sync).next_batch}`;
    if (!sync.includes('"ping"')) continue;
    await call("PUT", `rooms/${room}/send/m.room.message/${id}-${sent++}`, { msgtype: "m.notice", body: "pong" });
  }
}

/** From Alice's sending to her reading the answer. */
async function roundTrip(room: string): Promise<number> {
  const { promise, resolve } = Promise.withResolvers<number>();
  const check = (event: MatrixEvent): void => {
    if (event.getRoomId() === room && event.getContent().body === "pong") resolve(performance.now());
  };
  alice.sdk.on(ClientEvent.Event, check).on(MatrixEventEvent.Decrypted, check);
  const start = performance.now();
  await alice.say(room, "ping");
  const end = await promise;
  alice.sdk.off(ClientEvent.Event, check).off(MatrixEventEvent.Decrypted, check);
  return end - start;
}

async function roomWith(userId: string, encrypted: boolean): Promise<string> {
  const room = await alice.createRoom({ invite: [userId], encrypted });
  if (userId === echo.id) void answerBarely(echo, room);
  await alice.waitForJoin(room, userId);
  return room;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const megabytes = (pid: number): number => Number(execFileSync("ps", ["-o", "rss=", "-p", `${pid}`])) / 1024;
/** Unlike the clock, this hardly depends on what else the machine does. Linux only. */
function processorMs(pid: number): number {
  const file = `/proc/${pid}/schedstat`;
  return existsSync(file) ? Number.parseInt(readFileSync(file, "utf8"), 10) / 1e6 : Number.NaN;
}
const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 200));

try {
  let running = await startBot();
  const rooms = [await roomWith(echo.id, false), await roomWith(account.id, false), await roomWith(account.id, true)];
  const times = rooms.map((): number[] => []);
  const work = rooms.map((): number[] => []);
  // In turns, so that a change in the machine's load meets all three alike.
  for (let n = 0; n < WARM_UP + MESSAGES; n++) {
    for (const [at, room] of rooms.entries()) {
      const before = processorMs(running.pid);
      const ms = await roundTrip(room);
      await pause();
      if (n < WARM_UP) continue;
      times[at]?.push(ms);
      work[at]?.push(processorMs(running.pid) - before);
    }
  }
  const [own = 0, plain = 0, encrypted = 0] = times.map(median);
  const added = (ms: number): string =>
    `${ms.toFixed(0)} ms, ${(ms - own).toFixed(0)} ms more, ${(ms / own).toFixed(2)}x`;
  console.log(`the homeserver's round trip: ${own.toFixed(0)} ms (median of ${MESSAGES})`);
  console.log(`the bot in a plain room: ${added(plain)}`);
  console.log(`the bot in an encrypted room: ${added(encrypted)} (target: 100 ms more at most)`);
  const [, plainWork, encryptedWork] = work.map((values) => median(values).toFixed(0));
  console.log(`its main thread's processor time for a message: ${plainWork} ms plain, ${encryptedWork} ms encrypted`);

  let peak = 0;
  for (let count = 2; count < ROOMS; count += AT_ONCE) {
    const made = Array.from({ length: Math.min(AT_ONCE, ROOMS - count) }, () => roomWith(account.id, true));
    await Promise.all(made.map(async (room) => roundTrip(await room)));
    peak = Math.max(peak, megabytes(running.pid));
  }
  const restarts: number[] = [];
  for (let n = 0; n < 3; n++) {
    await running.kill();
    const start = performance.now();
    running = await startBot();
    restarts.push(performance.now() - start);
  }
  console.log(`its main thread's processor time for a start: ${processorMs(running.pid).toFixed(0)} ms`);
  await roundTrip(String(rooms.at(-1)));
  console.log(`with ${ROOMS} rooms: ready ${median(restarts).toFixed(0)} ms after a restart (target: 3,000 at most)`);
  const now = megabytes(running.pid);
  console.log(`memory: ${now.toFixed(0)} MB then, and at most ${peak.toFixed(0)} MB answering in each (target: 300)`);
} finally {
  for (const each of [scratch, model, alice, synapse]) await each?.[Symbol.asyncDispose]();
}
// The stock client leaves timers behind.
process.exit();
