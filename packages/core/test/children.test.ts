import { UNKNOWN_USAGE } from "@cambium/protocol";
import { expect, test } from "vitest";
import { aborted, call, rig, say, tool, verdict } from "./rig.ts";

const delegate = (options) =>
  tool("delegate", async (_, { session, call, signal }) => {
    const child = await session.spawn({ kind: "subagent", call, ...options });
    const { status, text } = await child.run("Look into it.", signal).finally(child.close);
    return `${status}: ${text}`;
  });
const others = [tool("read", () => "read"), tool("write", () => "written")];

test("a child has only the tools it was given, and is linked to its parent's call", async () => {
  const script = [[call("delegate")], [call("write"), call("read")], "Found it.", "Done."];
  const { ask, requests, results, journal, session } = await rig(script, {
    tools: [delegate({ tools: ["read"], system: "Only look." }), ...others],
  });
  await ask("Go.");

  expect(requests[1]).toMatchObject({ system: "Only look.", tools: [{ name: "read" }] });
  expect(Object.values(requests[2].messages[1].results).map(({ outcome }) => outcome)).toEqual(["error", "ok"]);
  expect((await results())[0].text).toBe("done: Found it.");
  expect(await journal.list({ parent: session.id })).toMatchObject([{ kind: "subagent", parent: { call: "r1" } }]);
});

test("a child cannot be given a tool that its parent lacks", async () => {
  const { session } = await rig([], { tools: others });
  await expect(session.context.spawn({ kind: "subagent", tools: ["bash"] })).rejects.toThrow("parent does not have it");
});

test("a child's gate can tighten its parent's but not loosen it, and a child asks nobody", async () => {
  const parentGate = { decide: async ({ name }) => verdict(name === "write" ? "ask" : "allow") };
  const gate = { decide: async ({ name }) => verdict(name === "read" ? "deny" : "allow") };
  const script = [[call("delegate")], [call("read"), call("write")], "Blocked.", "Done."];
  const { ask, requests } = await rig(script, {
    tools: [delegate({ gate }), ...others],
    gate: parentGate,
    canAsk: true,
  });
  await ask("Go.");
  expect(Object.values(requests[2].messages[1].results).map(({ outcome }) => outcome)).toEqual(["refused", "refused"]);
});

test("a child's spend counts against its parent's limit and appears in the parent's turn once", async () => {
  const usage = (input_tokens) => ({ ...UNKNOWN_USAGE, input_tokens, output_tokens: 0 });
  const script = [
    { blocks: [call("delegate")], usage: usage(10) },
    { blocks: [say("Found it.")], usage: usage(500) },
  ];
  const { ask } = await rig(script, { tools: [delegate({})], settings: { max_total_tokens: 100 } });
  expect(await ask("Go.")).toMatchObject({ status: "incomplete", usage: { input_tokens: 510 } });
});

test.each(["interrupt", "close"])("%s on a parent reaches its grandchildren", async (action) => {
  const waiting = Promise.withResolvers();
  const wait = (_, { signal }) => {
    waiting.resolve();
    return aborted(signal);
  };
  const { session } = await rig([wait]);
  const child = await session.context.spawn({ kind: "subagent" });
  const run = (await child.context.spawn({ kind: "subagent" })).run("Wait.");
  await waiting.promise;
  await session[action]();
  expect((await run).status).toBe("cancelled");
});

test("the observer of transport attempts sees a child's too", async () => {
  const sessions = [];
  const reply =
    (blocks) =>
    (request, { onAttempt }) => {
      onAttempt({ session: request.session });
      return blocks;
    };
  const script = [reply([call("delegate")]), reply("Found it."), reply("Done.")];
  const { ask, session } = await rig(script, {
    tools: [delegate({})],
    onAttempt: (attempt) => sessions.push(attempt.session),
  });
  await ask("Go.");
  expect(sessions.map((id) => id === session.id)).toEqual([true, false, true]);
});
