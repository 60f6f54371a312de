// The built bot behind its webhook, with a model that answers at once: npm run bench:bot [rate|latency|memory|backlog]

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { createScratch, modelEnv, waitFor } from "@cambium/testkit";
import { startBot, type Webhook, webhookAt } from "../bot/webhook.ts";
import { freePort } from "../config/free-port.ts";

const LONG = { timeoutMs: 1_800_000 };
const ANSWER = [
  { choices: [{ index: 0, delta: { role: "assistant", content: "Done." } }] },
  { choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 100, completion_tokens: 2 } },
].reduce((stream, chunk) => `${stream}data: ${JSON.stringify(chunk)}\n\n`, "");

// The strict scripted server would take more of the two cores than the bot does.
let arrivals: number[] = [];
let gate = Promise.resolve();
const model = createServer((request, response) => {
  request.resume().on("end", async () => {
    if (!request.url?.endsWith("/chat/completions")) return void response.writeHead(404).end();
    await gate;
    arrivals.push(performance.now());
    response.writeHead(200, { "content-type": "text/event-stream" }).end(`${ANSWER}data: [DONE]\n\n`);
  });
});
await new Promise<void>((resolve) => model.listen(0, "127.0.0.1", resolve));
const env = modelEnv("chat", `http://127.0.0.1:${(model.address() as AddressInfo).port}`, "scripted");

interface Subject {
  webhook: Webhook;
  /** From /proc, so both are `NaN` except on Linux. */
  cpuMs(): number;
  peakMb(): number;
}

async function measure<T>(
  what: "bot" | "relay",
  work: (subject: Subject) => Promise<T>,
  bus: JsonObject = {},
): Promise<T> {
  await using scratch = createScratch({ git: false });
  const port = await freePort();
  const relay = [
    join(import.meta.dirname, "../bot/relay.ts"),
    scratch.path("relay.db"),
    `${port}`,
    `${env.LLM_BASE_URL}`,
  ];
  const { pid } =
    what === "bot"
      ? startBot(scratch, port, env, bus)
      : scratch.start(process.execPath, ["--conditions=@cambium/source", ...relay]);
  const webhook = webhookAt(port);
  await webhook.ready();
  const proc = (name: string): string =>
    process.platform === "linux" ? readFileSync(`/proc/${pid}/${name}`, "utf8") : "";
  return await work({
    webhook,
    cpuMs: () => [11, 12].reduce((sum, field) => sum + 10 * Number(proc("stat").split(") ")[1]?.split(" ")[field]), 0),
    peakMb: () => Number(/VmHWM:\s*(\d+)/.exec(proc("status"))?.[1]) / 1024,
  });
}

/** Posts to each chat in order from 100 connections, and waits until the model has been asked about every message. */
async function flood(
  { webhook }: Subject,
  name: string,
  chats: number,
  each: number,
  posted = (): void => {},
): Promise<void> {
  arrivals = [];
  let next = 0;
  const client = async (): Promise<void> => {
    for (let chat = next++; chat < chats; chat = next++) {
      for (let turn = 0; turn < each; turn++) {
        const post = (): Promise<number> => webhook.post(`${name}-${chat}`, `${turn}`, `Message ${turn}.`);
        await waitFor(async () => (await post()) === 202, LONG);
      }
    }
  };
  await Promise.all(Array.from({ length: 100 }, client));
  posted();
  await waitFor(() => arrivals.length >= chats * each, LONG);
  for (let chat = Math.max(0, chats - 100); chat < chats; chat++)
    await waitFor(async () => (await webhook.replies(`${name}-${chat}`)).length === each, LONG);
}

async function rateOf(subject: Subject): Promise<{ rate: number; cpu: number }> {
  await flood(subject, "warm", 100, 5);
  const [began, cpu] = [performance.now(), subject.cpuMs()];
  await flood(subject, "chat", 100, 20);
  return { rate: 2_000_000 / (performance.now() - began), cpu: (subject.cpuMs() - cpu) / 2000 };
}

const PARTS: Record<string, () => Promise<string>> = {
  async rate() {
    const [bot, relay] = [await measure("bot", rateOf), await measure("relay", rateOf)];
    const shown = ({ rate, cpu }: typeof bot): string =>
      `${rate.toFixed(0)} a second (${cpu.toFixed(2)} ms of CPU each)`;
    return `turns over 100 chats: ${shown(bot)}; a bare relay: ${shown(relay)}; ${(bot.rate / relay.rate).toFixed(2)}x (target: 200 a second, or 0.5x)`;
  },
  latency: () =>
    measure("bot", async ({ webhook }) => {
      const waits: number[] = [];
      for (let turn = 0; turn < 110; turn++) {
        const chat = `chat-${turn % 10}`;
        arrivals = [];
        const began = performance.now();
        await webhook.post(chat, `${turn}`, "Hello.");
        await waitFor(async () => arrivals.length > 0 && (await webhook.replies(chat)).length > turn / 10);
        waits.push((arrivals[0] ?? Number.NaN) - began);
      }
      const median = (values: number[]): string =>
        `${values.toSorted((a, b) => a - b)[values.length >> 1]?.toFixed(1)} ms`;
      return `POST to model request when idle: median ${median(waits.slice(10))}; a chat's first: ${median(waits.slice(0, 10))} (target: under 20)`;
    }),
  memory: () =>
    measure("bot", async (subject) => {
      await flood(subject, "chat", 10_000, 1);
      return `10,000 chats: ${subject.peakMb().toFixed(0)} MB at the peak (target: under 250)`;
    }),
  backlog: () =>
    measure("bot", async (subject) => {
      const held = Promise.withResolvers<void>();
      gate = held.promise;
      await flood(subject, "chat", 500, 10, held.resolve);
      const fifths = [0, 1, 2, 3, 4].map(
        (fifth) => (arrivals[fifth * 1000 + 999] ?? 0) - (arrivals[fifth * 1000] ?? 0),
      );
      const ratio = ((fifths[0] ?? 0) / (fifths[4] ?? 1)).toFixed(2);
      return `a backlog of 5,000, seconds for each 1,000: ${fifths.map((ms) => (ms / 1000).toFixed(1)).join(", ")}; the first takes ${ratio}x the last (target: about 1)`;
    }),
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS))
  console.log((await PARTS[name]?.()) ?? `There is no part "${name}". The parts are ${Object.keys(PARTS).join(", ")}.`);
model.close();
