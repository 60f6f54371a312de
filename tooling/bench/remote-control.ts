// From the bot receiving an encrypted message to the attached session taking it, and what an attached terminal idles at.
// Usage: npm run bench -- remote-control [MESSAGES] [IDLE_SECONDS]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { openJournal } from "@cambium/journal";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { obtainSynapse } from "../matrix/obtain.ts";
import { register, startPerson } from "../matrix/people.ts";
import { startProxy } from "../matrix/proxy.ts";
import { startSynapse } from "../matrix/synapse.ts";
import { startPty } from "../terminal/pty.ts";

const APPS = join(import.meta.dirname, "../../apps");
const MESSAGES = Number(process.argv[2] ?? 30);
const IDLE_SECONDS = Number(process.argv[3] ?? 30);

const given = process.env.MATRIX_TEST_HOMESERVER;
const synapse = given ? undefined : await startSynapse(obtainSynapse());
const server = synapse?.url ?? String(given);
const [alice, account, proxy] = [
  await startPerson(server, "alice"),
  await register(server, "bot"),
  await startProxy(server),
];
const matrix = { server: proxy.url, user: account.id, password: account.password, operators: [alice.id] };
const model = await startModelServer({ script: () => "pong" });
const scratch = createScratch({ config: { matrix } });
const options = { server: model, wire: "chat" } as const;

/** Each sync, with the moment at which it was handed to the bot. */
const syncs: { at: number; body: string }[] = [];
proxy.intercept = async ({ url }, pass) => {
  const response = await pass();
  if (!url.pathname.endsWith("/sync")) return response;
  const body = await response.text();
  syncs.push({ body, at: Date.now() });
  return new Response(body, response);
};

/** Of all threads. The machine's other work does not add to it. */
function cpuMsOf(pid: number): number {
  const ofThread = (id: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0) / 1e6;
}

await scratch.start(join(APPS, "bot/bin/cambium-bot.js"), [], options).waitForOutput("The bot has started.");
const argv = [process.execPath, join(APPS, "cli/bin/cambium.js"), "--session", "bench"];
const terminal = startPty(argv, { cwd: scratch.project, env: scratch.env(options), columns: 160 });
const journal = await openJournal(join(scratch.cambiumHome, "cambium.db"));
try {
  await terminal.sees("ask mode");
  await terminal.enter("/rc");
  await terminal.sees("matrix.to");
  const room = `${/matrix\.to\/#\/(![^?]+)/.exec(terminal.text())?.[1]}`;
  await waitFor(() => alice.sdk.getRoom(room));
  await alice.join(room);
  const session = `${(await journal.find("bench"))?.id}`;

  const times: number[] = [];
  for (let n = 0; n < MESSAGES; n++) {
    const cursor = await journal.cursor();
    const id = await alice.say(room, "ping");
    await waitFor(() => alice.messages(room, account.id).filter(({ body }) => body === "pong").length > n);
    const taken = (await journal.after(session, cursor)).find((entry) => entry.type === "input" && entry.key === id);
    times.push(Number(taken?.at) - Number(syncs.find(({ body }) => body.includes(id))?.at));
    await delay(200);
  }
  const [first] = times;
  const at = (share: number): number | undefined =>
    times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1];
  console.log(
    `From the bot's sync to the session's journal, decryption included: median ${at(0.5)} ms, 95% within ${at(0.95)} ms, ` +
      `the first ${first} ms (${MESSAGES} messages; target 100 ms).`,
  );

  const before = cpuMsOf(terminal.pid);
  await delay(IDLE_SECONDS * 1000);
  const share = (cpuMsOf(terminal.pid) - before) / (IDLE_SECONDS * 10);
  console.log(`An attached terminal, idle for ${IDLE_SECONDS} s: ${share.toFixed(2)}% of a core (target 1%).`);
} finally {
  await terminal.stop();
  await journal.close();
  for (const each of [scratch, model, proxy, alice, synapse]) await each?.[Symbol.asyncDispose]();
}
// The stock client leaves timers behind.
process.exit();
