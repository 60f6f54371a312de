import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createScratch, type Fault, type Responder, startModelServer, waitFor } from "@cambium/testkit";
import { freePort } from "../config/free-port.ts";
import { randomFrom } from "./random.ts";
import { type Reply, startBot, webhookAt } from "./webhook.ts";

export interface SoakPlan {
  seed: number;
  /** A tenth of them repeat an earlier one. */
  messages: number;
  chats: number;
  kills: number;
}

export interface SoakReport {
  acknowledged: number;
  duplicates: number;
  kills: number;
  /** The kills that left acknowledged messages unanswered. */
  killsUnderLoad: number;
  faults: number;
  toolRuns: number;
  /** Calls that a kill caught while they ran, and that were reported to the model as unknown. */
  unknownOutcomes: number;
  /** Each way in which a promise was broken. */
  problems: string[];
}

const FAULT_RATE = 0.06;
const FAULTS: readonly Fault[] = [
  { type: "status", status: 500 },
  { type: "status", status: 429, headers: { "retry-after": "0" } },
  { type: "reset" },
  { type: "stream_error" },
  { type: "eof", after: 1 },
];

/** Posts to the built bot while killing it and failing its model, and then checks what it promised. */
export async function soak({ seed, messages, chats, kills }: SoakPlan): Promise<SoakReport> {
  const [planned, chance] = [randomFrom(seed), randomFrom(seed + 1)];
  const report = { duplicates: 0, kills: 0, killsUnderLoad: 0, faults: 0 };
  const [unknown, finished] = [new Set<string>(), new Set<string>()];

  // Every message appends its own id to a file, so a tool that ran twice shows there.
  const script: Responder = async ({ messages: seen, text }) => {
    const id = text.match(/message-\d+/g)?.at(-1) ?? "";
    const last = seen.at(-1);
    await sleep(chance() * 30);
    const fault = chance() < FAULT_RATE ? FAULTS[report.faults++ % FAULTS.length] : undefined;
    if (last?.role !== "tool")
      return {
        fault,
        calls: [{ name: "write_file", arguments: { path: "ran.txt", content: `${id}\n`, append: true } }],
      };
    if (last.text.includes("outcome of this call is unknown")) unknown.add(id);
    if (!fault) finished.add(id);
    return { fault, text: `answer to ${id}` };
  };

  await using server = await startModelServer({ script });
  await using scratch = createScratch({ git: false });
  const port = await freePort();
  const webhook = webhookAt(port);
  const bus = { retry_backoff_ms: 10, max_attempts: 10, per_chat_rate_limit_max: messages };
  let bot = startBot(scratch, port, server.env("chat"), bus);
  const plan = Array.from({ length: chats }, (): string[] => []);
  for (let number = 0; number < messages; number++) {
    const ids = plan[Math.floor(planned() * chats)] as string[];
    const repeated = number % 10 === 9 ? ids[Math.floor(planned() * ids.length)] : undefined;
    if (repeated) report.duplicates += 1;
    ids.push(repeated ?? `message-${number}`);
  }

  // The messages are let out in step with the kills, so that every kill meets a bot at work.
  const acknowledged = new Set<string>();
  const posting = plan.map(async (ids, chat) => {
    for (const [index, id] of ids.entries()) {
      const due = Math.floor(((index + (chat + 0.5) / chats) / ids.length) * kills);
      while (report.kills < due) await sleep(20);
      while ((await webhook.post(`chat-${chat}`, id, id).catch(() => 0)) !== 202) await sleep(20);
      acknowledged.add(id);
    }
  });
  while (report.kills < kills) {
    await webhook.ready();
    const target = server.requests.length + Math.ceil((planned() * 2 * messages) / kills);
    const share = ((report.kills + 1) / kills) * (messages - report.duplicates);
    const patience = Date.now() + 3000;
    await waitFor(() => server.requests.length >= target || finished.size >= share - 2 || Date.now() > patience);
    await sleep(planned() * 10);
    await bot.kill("SIGKILL");
    if (finished.size < acknowledged.size) report.killsUnderLoad += 1;
    report.kills += 1;
    bot = startBot(scratch, port, server.env("chat"), bus);
  }
  await Promise.all(posting);

  const read = (): Promise<Reply[][]> => Promise.all(plan.map((_, chat) => webhook.replies(`chat-${chat}`)));
  await webhook.ready();
  for (let [count, since] = [0, Date.now()]; count < acknowledged.size && Date.now() - since < 30_000; ) {
    await sleep(200);
    const now = (await read()).flat().length;
    if (now > count) [count, since] = [now, Date.now()];
  }
  // Whatever a last start would still answer, or answer again, must be seen too.
  await bot.kill("SIGTERM");
  bot = startBot(scratch, port, server.env("chat"), bus);
  await webhook.ready();
  await sleep(500);
  const replies = await read();

  const problems = server.refusals.map((refusal) => `The model refused a request: ${refusal}`);
  for (const [chat, ids] of plan.entries()) {
    const wanted = [...new Set(ids)].map((id) => `${id}: answer to ${id}`);
    const got = replies[chat]?.map(({ replyTo, content }) => `${replyTo}: ${content}`) ?? [];
    const at = [...wanted, undefined].findIndex((line, index) => line !== got[index]);
    if (at >= 0) problems.push(`Reply ${at + 1} in chat-${chat} should be "${wanted[at]}" and is "${got[at]}".`);
  }
  const runs = globSync(join(scratch.cambiumHome, "workspaces/**/ran.txt")).flatMap(
    (file) => readFileSync(file, "utf8").match(/.+/g) ?? [],
  );
  const counts = Map.groupBy(runs, (id) => id);
  for (const id of acknowledged) {
    const count = counts.get(id)?.length ?? 0;
    if (count > 1 || (count === 0 && !unknown.has(id))) problems.push(`The tool of ${id} ran ${count} times.`);
  }
  return { ...report, acknowledged: acknowledged.size, toolRuns: runs.length, unknownOutcomes: unknown.size, problems };
}
