import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createScratch, SAMPLE_FIX, startModelServer, waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { CambiumError, createSession, defineTool, ProviderError } from "../src/index.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const WRITE = { calls: [{ name: "write_file", arguments: { path: "new.txt", content: "x" } }] };

async function embed(script, options = {}) {
  const server = await startModelServer({ script });
  const scratch = createScratch({ git: false });
  const open = (more = {}) =>
    createSession({
      cwd: scratch.project,
      provider: "anthropic",
      model: "scripted",
      baseUrl: server.url,
      ...options,
      ...more,
    });
  const session = await open();
  onTestFinished(async () => {
    await session.close();
    await Promise.all([server.close(), scratch.remove()]);
  });
  return { server, scratch, session, open };
}

test("a turn runs the built-in tools under the approval callback, and events tell the story until close", async () => {
  const asked = [];
  const approve = ({ name }) => asked.push(name) > 0;
  const { session, scratch } = await embed([...SAMPLE_FIX.map((call) => ({ calls: [call] })), "Fixed."], { approve });
  const events = Array.fromAsync(session);

  expect(await session.turn("Fix the test.")).toMatchObject({ status: "done", text: "Fixed.", refused: 0 });
  await session.close();
  expect(scratch.read("sum.js")).toContain("a + b");
  expect(asked).toEqual(["replace_in_file", "bash"]);
  const seen = await events;
  expect(seen.flatMap((event) => (event.type === "delta" ? [event.text] : [])).join("")).toBe("Fixed.");
  expect(seen.filter(({ type }) => type === "tool_result").map(({ ok }) => ok)).toEqual([true, true, true, true]);
  expect(seen.at(-1).type).toBe("result");
});

test.each([
  ["there is no callback", undefined],
  ["the callback throws", () => JSON.parse("")],
  ["the callback returns nothing", () => undefined],
])("a write is refused when %s", async (_, approve) => {
  const { session, scratch } = await embed([WRITE, "Blocked."], { approve });
  expect((await session.turn("Write.")).refused).toBe(1);
  expect(scratch.exists("new.txt")).toBe(false);
});

test("custom tools, the filter, the system prompt, history, images and the channel all take effect", async () => {
  const add = defineTool({
    name: "add",
    description: "Add two numbers.",
    input: z.object({ a: z.number(), b: z.number() }),
    effects: () => [],
    run: async ({ a, b }, { origin }) => ({ text: `${a + b} for ${origin.door}` }),
  });
  const history = [
    { role: "user", text: "Hello." },
    { role: "assistant", text: "Hi." },
  ];
  const options = { tools: [add], toolFilter: ["read_file"], system: "Count well.", history, channel: "kiosk" };
  const { session, server } = await embed([{ calls: [{ name: "add", arguments: { a: 2, b: 3 } }] }, "Five."], options);
  await session.turn({ text: "Add these.", images: [{ mediaType: "image/png", bytes: PIXEL }] });

  const [first, second] = server.requests;
  expect(first.tools.map(({ name }) => name)).toEqual(["read_file", "add", "recall"]);
  expect(first.system).toMatch(/^Count well\./);
  expect(first.messages.map(({ role, images }) => [role, images])).toEqual([
    ["user", 0],
    ["assistant", 0],
    ["user", 1],
  ]);
  expect(second.results[0].text).toBe("[r1] 5 for kiosk");
  expect(await session.history()).toEqual([
    ...history,
    { role: "user", text: "Add these." },
    { role: "assistant", text: "Five." },
  ]);
});

test("an answer is parsed by its schema, asked for once more if it does not fit, and then an error", async () => {
  const schema = z.object({ count: z.number() });
  const { session, server } = await embed(['{"count":"two"}', 'Here:\n```json\n{"count":2}\n```', "No.", "Still no."]);
  expect((await session.turn("Count.", { schema })).value).toEqual({ count: 2 });
  expect(server.requests[1].lastText).toContain("expected number");
  await expect(session.turn("Again.", { schema })).rejects.toMatchObject({ code: "invalid_answer" });
});

test("a turn stops at its limit, or when its signal aborts", async () => {
  const read = { calls: [SAMPLE_FIX[1]] };
  const { session, server } = await embed([read, read, { fault: { type: "hang" } }], { maxTurns: 2 });
  expect((await session.turn("Read.")).status).toBe("incomplete");
  const controller = new AbortController();
  const turn = session.turn("Wait.", { signal: controller.signal });
  await server.waitForRequest(3);
  controller.abort();
  expect((await turn).status).toBe("cancelled");
});

test("a turn that is cancelled or closed while it waits never runs, and leaves the running one alone", async () => {
  const { open, server, scratch } = await embed([{ fault: { type: "hang" } }, "Later."]);
  const saved = { home: scratch.cambiumHome, key: "k" };
  const session = await open(saved);
  const running = session.turn("First.");
  await server.waitForRequest();
  expect((await session.turn("Dropped.", { signal: AbortSignal.abort() })).status).toBe("cancelled");
  const controller = new AbortController();
  const waiting = session.turn("Dropped.", { signal: controller.signal });
  const closed = session.turn("Dropped.").catch((error) => error);
  await waitFor(async () => (await session.host.journal.inbox(session.id)).length === 2);
  controller.abort();
  expect((await waiting).status).toBe("cancelled");
  expect(session.port.context.state.turn).not.toBeNull();
  await session.close();
  expect([(await running).status, (await closed).code]).toEqual(["cancelled", "session_closed"]);

  await using again = await open(saved);
  expect((await again.turn("Again.")).text).toBe("Later.");
  expect(server.requests[1].text).not.toContain("Dropped.");
});

test("recall comes with any other tool, and not alone", async () => {
  const { open, server } = await embed(["One.", "Two."]);
  for (const toolFilter of [["bash"], []]) {
    await using session = await open({ toolFilter });
    await session.turn("Hi.");
  }
  expect(server.requests.map(({ tools }) => tools.map(({ name }) => name))).toEqual([["bash", "recall"], []]);
});

test("failures are typed", async () => {
  const { session, open } = await embed([
    { fault: { type: "status", status: 401 } },
    { fault: { type: "status", status: 401 } },
  ]);
  const error = await session.turn("Hi.").catch((error) => error);
  expect(error).toBeInstanceOf(ProviderError);
  expect(error.kind).toBe("auth");
  await expect(session.turn(" ")).rejects.toBeInstanceOf(CambiumError);
  await expect(session.turn("Hi.", { schema: { type: "object" } })).rejects.toMatchObject({ code: "config" });
  await expect(open({ history: [{ role: "user", content: "Hi." }] })).rejects.toThrow("history.0.text");
  await expect(open({ tools: [{ name: "a", description: "", input: {}, run() {} }] })).rejects.toThrow("tools.0.input");
  await expect(open({ maxTurns: -1 })).rejects.toMatchObject({ code: "config" });
  await expect(open({ toolFilter: ["files"] })).rejects.toThrow("The groups are");
  await session.close();
  await expect(session.turn("Hi.")).rejects.toMatchObject({ code: "session_closed" });
});

test("the home is neither read nor written unless asked for, and then sessions are kept by key", async () => {
  const folder = join(process.env.HOME, ".config/cambium");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "config.json"), '{"system_prompt": "From home."}');
  const { session, server, open } = await embed(["One.", "Two.", "Three."]);
  await session.turn("First.");
  expect(server.requests[0].system).not.toContain("From home.");
  expect(readdirSync(process.env.HOME)).toEqual([".config"]);

  for (const text of ["Second.", "Third."]) {
    await using kept = await open({ home: true, key: "kept" });
    await kept.turn(text);
    await expect(open({ home: true, key: "kept" })).rejects.toMatchObject({ code: "session_busy" });
  }
  expect(server.requests[2]).toMatchObject({
    system: expect.stringContaining("From home."),
    text: "Second.\nTwo.\nThird.",
  });
});
