import type { JsonObject } from "@cambium/protocol";
import {
  createScratch,
  type RecordedRequest,
  type Reply,
  type Step,
  startModelServer,
  waitFor,
} from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import { createSession, type SessionOptions } from "../src/index.ts";

const call = (name: string, input: JsonObject): Reply => ({ calls: [{ name, arguments: input }] });
const spawns = (...tasks: string[]): Reply => ({
  calls: tasks.map((task) => ({ name: "subagent_spawn", arguments: { task } })),
});
const held = (text: string): Reply => ({ text, fault: { type: "hang" } });
const toolsOf = (request?: RecordedRequest): string[] => request?.tools.map(({ name }) => name) ?? [];

async function open(script: Step[], config: SessionOptions["config"] = {}, more: SessionOptions = {}) {
  const server = await startModelServer({ script });
  const scratch = createScratch({ git: false });
  const session = await createSession({
    cwd: scratch.project,
    env: scratch.env(),
    provider: "openai_compatible",
    model: "scripted",
    baseUrl: server.baseUrl("chat"),
    config,
    ...more,
  });
  onTestFinished(async () => {
    await session.close();
    await Promise.all([scratch.remove(), server.close()]);
  });
  const say = async (line: string): Promise<string> => (await session.command(line)).text;
  return { server, scratch, session, say };
}

test("a batch of subagents runs in parallel up to the limit, and a read behind it waits", async () => {
  const batch = { calls: [...(spawns("A", "B", "C").calls ?? []), { name: "list_files", arguments: {} }] };
  const script = [batch, held("one"), held("two"), "three", "Done."];
  const { server, session, say } = await open(script, { subagents: { max_concurrent: 2 } });
  const turn = session.turn("Go.");
  await server.waitForRequest(3);
  expect(await say("/agents")).toMatch(/^a1 +working.*A\na2 +working.*B$/);
  expect(await say("/spawn more")).toContain("subagents.max_concurrent");
  expect(session.port.context.state.turn?.pending).toHaveLength(4);
  server.release();
  expect(await turn).toMatchObject({ text: "Done." });
  expect(server.requests.at(-1)?.results[2]?.text).toContain("three");
  expect(await say("/agents")).toContain("no subagents");
});

test("a spawned subagent outlives an interrupted turn, reports to the model, and remembers when asked", async () => {
  const script = [held("It subtracts."), spawns("B"), held("never"), "In sum.js.", "Noted."];
  const { server, session, say } = await open(script);
  expect(await say("/spawn Why does it fail? --preset minimal")).toContain(
    "a1 has started, with read_file, grep_files.",
  );
  await server.waitForRequest(1);
  const stop = new AbortController();
  const turn = session.turn("Go.", { signal: stop.signal });
  await server.waitForRequest(3);
  stop.abort();
  expect(await turn).toMatchObject({ status: "cancelled" });
  expect(await say("/agents")).toMatch(/^a1 +working[^\n]*$/);

  const answer = say("/ask a1 Where?");
  server.release();
  expect(await answer).toBe("In sum.js.");
  expect(server.requests[3]?.text).toContain("It subtracts.");
  await session.turn("So?");
  expect(server.requests.at(-1)?.text).toMatch(/subagent a1.*It subtracts/s);
  expect(await say("/kill a1")).toBe("Killed a1.");
  expect(await say("/ask a1 More?")).toContain('no subagent "a1"');
});

test.for(["kill", "close", "timeout"])("a working subagent ends at a %s", async (how) => {
  const subagents = { timeout_minutes: how === "timeout" ? 0.002 : 30 };
  const { server, session, say } = await open([held("never")], { subagents });
  if (how === "timeout") {
    server.enqueue("unused");
    await say("/spawn Wait.");
    await waitFor(() => JSON.stringify(session.port.context.state.messages).includes("subagents.timeout_minutes"));
    expect(await say("/agents")).toContain("no subagents");
    return;
  }
  await say("/spawn Wait.");
  await server.waitForRequest(1);
  await (how === "kill" ? say("/kill 1") : session.close());
  await waitFor(() => server.requests[0]?.aborted);
});

test("a subagent's spend counts against its parent's cap", async () => {
  const costly = { ...call("grep_files", { pattern: "a" }), usage: { input: 90_000 } };
  const { server, session } = await open([spawns("A"), costly], { max_total_tokens: 90_000 });
  expect(await session.turn("Go.")).toMatchObject({ status: "incomplete" });
  expect(server.requests).toHaveLength(2);
});

test("nesting needs its setting, and ends three levels down", async () => {
  const script = [spawns("1"), spawns("2"), spawns("3"), "c", "b", "a", "Done."];
  const nested = await open(script, { subagents: { allow_nested: true, default_tools: ["read_file"] } });
  await nested.session.turn("Go.");
  expect(nested.server.requests.slice(1, 4).map(toolsOf)).toEqual([
    ["read_file", "subagent_spawn"],
    ["read_file", "subagent_spawn"],
    ["read_file"],
  ]);
  expect(await (await open([])).say("/spawn --tools subagent_spawn x")).toContain("subagents.allow_nested");
});

test("bad input is refused with its cause, before any request", async () => {
  const { server, say } = await open([], { subagents: { max_concurrent: 1 } }, { toolFilter: ["file"] });
  for (const [line, cause] of Object.entries({
    "/spawn": "Give it a task",
    "/spawn --preset all x": 'no preset "all"',
    "/spawn --tools bash x": "its parent lacks it",
    "/spawn --tools nothing x": "its parent lacks it",
    "/ask a1": "Usage",
    "/auto": "Give a goal",
    "/auto off": "not a goal",
    "/auto resume": "no run to resume",
    "/auto --loops 0 x": "whole number",
    "/auto --exec=false x": "takes no value",
    "/auto --fast x": "no option --fast",
    '/auto --until "npm test x': "needs a value",
    "/auto document --exec": "before the text",
    "/auto explain the --until flag": "before the text",
    "/auto status": "has not run",
  }))
    expect(await say(line), line).toContain(cause);
  expect(server.requests).toEqual([]);
  expect(await (await open([], { subagents: { enabled: false } })).say("/spawn x")).toContain("subagents.enabled");
});

test("/explorer brings the tool, and an explorer that never reports stops after 16 rounds", async () => {
  const rounds = Array.from({ length: 16 }, () => call("read_file", { path: "sum.js" }));
  const { server, session } = await open([call("explore", { question: "?" }), ...rounds, "Done."]);
  const { data } = await session.command("/explorer cheap");
  expect(data).toMatchObject({ save: { "explorer.model": "cheap" } });
  await session.command("/clear");
  await session.turn("Go.");
  expect(server.requests[16]?.lastText).toContain("last round");
  expect(server.requests[17]?.lastText).toContain("used all 16 rounds");
  await session.command("/explorer off");
  expect(session.port.context.tools.map(({ name }) => name)).not.toContain("explore");
});

test.for([
  ["the explorer", call("explore", { question: "?" }), call("report", { facts: [] })],
  ["a subagent", spawns("Read it."), "It rained."],
] as const)("personal text that %s reads keeps it and its parent to the local model", async ([, start, end]) => {
  const { server, session, scratch } = await open([start, call("read_file", { path: "diary.txt" }), end, "Done."], {
    approval_mode: "allow",
    personal_paths: ["diary.txt"],
    explorer: { model: "scripted" },
    model_map: { cloud: "openai_compatible/scripted", local: "openai_compatible/private" },
  });
  scratch.write("diary.txt", "Rain.\n");
  await session.turn("Go.");
  expect(server.requests.map(({ model }) => model)).toEqual(["scripted", "scripted", "private", "private"]);
});

test("/auto continues the approved plan, and holds its subagents' calls to the monitor too", async () => {
  const rule =
    (verdict: string): Step =>
    (request) =>
      `REQUEST: ${JSON.parse(request.lastText).id}\nVERDICT: ${verdict}\nREASON: Yes.`;
  const script = [
    call("exit_plan_mode", { plan: "1. Write a." }),
    "Ready.",
    call("bash", { command: "touch b" }),
    call("subagent_spawn", { task: "Write a.", preset: "work" }),
    call("write_file", { path: "a", content: "" }),
    rule("approve"),
    "Written.",
    "Done.",
    rule("stop"),
  ];
  const { server, session, scratch, say } = await open(script, {}, { approve: () => true });
  await say("/plan on");
  expect(await say("/auto go")).toContain("Plan mode is on");
  await session.turn("Plan it.");
  expect(await say("/auto")).toContain("Changed files: a\n");
  expect(server.requests[2]?.lastText).toContain("approved plan:\n1. Write a.");
  expect(server.requests[2]?.extendsPrevious).toBe(true);
  expect(toolsOf(server.requests[4])).not.toContain("bash");
  expect(scratch.exists("b")).toBe(false);
});

test("a subagent that a person starts during /auto has the person's tools, not the run's", async () => {
  const config = { approval_mode: "allow", tools: ["read_file", "bash"] } as const;
  const { server, session, say } = await open([held("Working."), "Ran."], config);
  const run = session.command("/auto tidy up");
  expect(toolsOf(await server.waitForRequest(1))).not.toContain("bash");
  expect(await say("/spawn --tools bash Run the tests.")).toContain("has started, with bash");
  expect(toolsOf(await server.waitForRequest(2))).toEqual(["bash"]);
  await session.close();
  await run.catch(() => undefined);
});
