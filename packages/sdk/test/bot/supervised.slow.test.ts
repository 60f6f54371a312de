import { join } from "node:path";
import type { Channel, Question } from "@cambium/protocol";
import { createScratch, type Responder, startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import type { BotPart } from "../../src/index.ts";
import { NO_ROOMS } from "./no-rooms.ts";
import { ADMIN, startRig } from "./rig.ts";

// Only an operator's turn in a channel of this name may ask or start a job.
const supervised = (own?: Partial<Channel>): Partial<Channel> => ({ name: "matrix", ...own });

test("a question holds up neither its answer nor a stop, never times the turn out, and is asked again after a restart", async () => {
  const questions: Question[] = [];
  const asking: BotPart = () => ({ options: () => ({ canAsk: true }) });
  const bus = { per_chat_rate_limit_max: 1, processing_timeout_ms: 2000, max_attempts: 1, drain_timeout_ms: 600_000 };
  await using rig = await startRig(
    [{ calls: [{ name: "bash", arguments: { command: "touch made" } }] }, "made it"],
    { parts: [asking], config: { bus } },
    supervised({ observe: (_chat, item) => void (item.type === "question" && questions.push(item)) }),
  );
  const id = await rig.send("make it", ADMIN);
  const first = await waitFor(() => questions[0]);
  const asked = Date.now();
  await waitFor(() => Date.now() - asked > 2500);
  await rig.restart();
  const { question } = await waitFor(() => questions.find((later) => later.question !== first.question));
  await rig.host.accept({ type: "answer", question, decision: "once", chat: "a", id: "yes", ...ADMIN });
  expect((await rig.replyTo(id)).text).toBe("made it");
  expect(rig.server.requests.at(-1)?.results[0]?.text).not.toContain("Refused");
});

test("a job keeps its chat loaded, has its report posted, and counts against the daily limits", async () => {
  const script: Responder = ({ text, results }) => {
    if (text.includes("delegated job")) return { text: "All tidy.", usage: { input: 900_000 } };
    return results.length > 0 ? "Started." : { calls: [{ name: "delegate", arguments: { task: "Tidy up." } }] };
  };
  const config = { bus: { max_idle_chats: 0 }, daily_limits: { sender: { max_tokens: 500_000 } } };
  await using rig = await startRig(
    script,
    { parts: [() => ({ options: () => ({ jobs: NO_ROOMS }) })], config },
    supervised(),
  );
  expect(await rig.ask("tidy", ADMIN)).toBe("Started.");
  await waitFor(() => rig.posts.find(({ kind, text }) => kind === "notice" && text.includes("All tidy.")));
  expect(await rig.ask("more", { ...ADMIN, chat: "b" })).toContain("daily_limits.sender.max_tokens");
});

test("a job that dies with the bot is reported once at the next start, unasked, and is not run again", async () => {
  const script: Responder = ({ text, results, lastText }) => {
    if (text.includes("delegated job")) return { fault: { type: "hang" } };
    if (lastText.endsWith("later")) return "Still here.";
    return results.length > 0 ? "Started." : { calls: [{ name: "delegate", arguments: { task: "Tidy up." } }] };
  };
  await using server = await startModelServer({ script });
  await using scratch = createScratch({ git: false });
  const env = { NODE_OPTIONS: "--conditions=@cambium/source" };
  const start = (...args: string[]) =>
    scratch.start(join(import.meta.dirname, "delegating-bot.ts"), args, { server, wire: "chat", env });
  const doomed = start("tidy");
  await doomed.waitForOutput("Started.");
  await server.waitForRequest(3);
  await doomed.kill("SIGKILL");

  const next = start();
  await next.waitForOutput("indeterminate");
  const { events } = await next.kill("SIGTERM");
  expect(events.filter(({ kind }) => kind === "notice")).toMatchObject([{ text: expect.stringContaining("Tidy up.") }]);

  const last = start("later");
  await last.waitForOutput("Still here.");
  expect((await last.kill("SIGTERM")).events).toEqual([{ kind: "answer", text: "Still here." }]);
  expect(server.requests).toHaveLength(4);
}, 240_000);
