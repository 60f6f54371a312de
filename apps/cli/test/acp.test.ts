import { pathToFileURL } from "node:url";
import { SAMPLE_FIX, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { callOf, isRunning, PNG, stdioServer, throughPair } from "../../../packages/mcp/test/fixtures/servers.ts";
import { choose, editorStage } from "./acp-stage.ts";
import { ALLOW, bash } from "./start.ts";

const running = (command) => ({ calls: [bash(command)] });
const SLEEPER = running("echo $$ > pid; echo started; exec sleep 60");
const untilAborted = (_params, signal) =>
  new Promise((resolve) => signal.addEventListener("abort", () => resolve({ outcome: { outcome: "cancelled" } })));

test("the official client fixes a failing test, and a second process replays the thread and goes on", async () => {
  const tasks = callOf("update_tasks", { tasks: [{ text: "Fix sum", status: "done" }] });
  const script = [
    ...SAMPLE_FIX.map((call) => ({ calls: [call] })),
    tasks,
    { thinking: "It passes.", text: "Fixed it." },
  ];
  const { connect, scratch, server } = await editorStage([...script, "Still here.", "Resumed."], { wire: "anthropic" });
  const editor = await connect();
  const id = await editor.open();

  expect(await editor.prompt(id, "Fix the test")).toBe("end_turn");
  expect(server.requests.at(-1).text).toContain("1 test passed");
  expect(editor.of("agent_message_chunk").length).toBeGreaterThan(1);
  expect([editor.text(), editor.text("agent_thought_chunk")]).toEqual(["Fixed it.", "It passes."]);
  const edit = editor.calls().find(({ kind }) => kind === "edit");
  const diff = {
    type: "diff",
    path: scratch.path("sum.js"),
    oldText: expect.stringContaining("a - b"),
    newText: expect.stringContaining("a + b"),
  };
  expect(edit).toMatchObject({ status: "completed", locations: [{ path: diff.path }], content: [diff, {}] });
  expect(editor.questions.find(({ toolCall }) => toolCall.kind === "edit").toolCall.content).toContainEqual(diff);
  const plan = { entries: [{ content: "Fix sum", status: "completed" }] };
  expect(editor.of("plan")).toMatchObject([plan]);
  editor.child.stdin.end();
  expect(await editor.exited).toEqual([0, null]);

  const later = await connect();
  const { sessions } = await later.agent.request("session/list", { cwd: scratch.project });
  expect(sessions).toMatchObject([{ sessionId: id, title: "Fix the test" }]);
  await expect(later.load("nothing")).rejects.toThrow(/no saved session/);
  await later.load(id);
  expect([later.text("user_message_chunk"), later.text()]).toEqual(["Fix the test", "Fixed it."]);
  expect(later.calls()).toEqual(editor.calls());
  await later.prompt(id, "Are you there?");
  expect(later.of("plan")).toMatchObject([plan]);
  expect(server.requests.at(-1).extendsPrevious).toBe(true);

  await later.agent.request("session/close", { sessionId: id });
  await expect(later.prompt(id, "Hello?")).rejects.toThrow(/is not open/);
  later.updates.length = 0;
  await later.agent.request("session/resume", { sessionId: id, cwd: scratch.project });
  await later.prompt(id, "And now?");
  expect([later.text("user_message_chunk"), later.text(), later.calls()]).toEqual(["", "Resumed.", []]);
  expect(server.requests.at(-1).extendsPrevious).toBe(true);
  expect(server.refusals).toEqual([]);
  expect(editor.printed.stderr + later.printed.stderr).toBe("");
});

test("once, session, always and refuse each last as long as they say, and a broken answer refuses", async () => {
  const { connect, scratch, server } = await editorStage();
  const answers = [];
  const editor = await connect({ answer: () => answers.shift()() });
  async function asked(id, command, ...given) {
    answers.push(...given.map((one) => (typeof one === "string" ? () => choose(one) : one)));
    server.enqueue(running(command), running(command), "Done.");
    await editor.prompt(id, "Go");
    return editor.questions.splice(0).length;
  }
  const [first, second] = [await editor.open(), await editor.open()];

  expect(await asked(first, "touch a", "once", "session")).toBe(2);
  expect(await asked(first, "touch a")).toBe(0);
  expect(await asked(second, "touch a", "always")).toBe(1);
  expect(await asked(await editor.open(), "touch a")).toBe(0);
  expect(await asked(first, "mkdir b", "deny", "made-up")).toBe(2);
  const broken = () => Promise.reject(new Error("No dialog"));
  expect(await asked(first, "mkdir b", broken, broken)).toBe(2);
  expect(scratch.exists("b")).toBe(false);
  expect(editor.calls().at(-1).status).toBe("failed");
});

test("a cancel ends a command, a question, a request and a prompt that has hardly begun", async () => {
  const { connect, scratch, server } = await editorStage([
    SLEEPER,
    running("mkdir never"),
    { fault: { type: "hang" } },
  ]);
  const editor = await connect({
    answer: (params, signal) =>
      params.toolCall.title === "mkdir never" ? untilAborted(params, signal) : choose("once"),
  });
  const sessionId = await editor.open();
  for (const ready of [
    () => editor.calls()[0]?.content?.[0]?.content.text.endsWith("started\n```"),
    () => editor.questions.length === 2,
    () => server.requests.length === 3,
  ]) {
    const prompts = [editor.prompt(sessionId, "Go"), editor.prompt(sessionId, "Queued")];
    await waitFor(ready);
    await editor.agent.notify("session/cancel", { sessionId });
    expect(await Promise.all(prompts)).toEqual(["cancelled", "cancelled"]);
  }
  await waitFor(() => !isRunning(Number(scratch.read("pid"))));
  expect(editor.calls().map(({ status }) => status)).toEqual(["failed", "failed"]);

  server.enqueue("Back.");
  expect(await editor.prompt(sessionId, "Again")).toBe("end_turn");
  expect(server.requests.at(-1).text).not.toContain("Queued");
  server.enqueue({ fault: { type: "hang" } });
  const hasty = editor.prompt(sessionId, "Go");
  await editor.agent.notify("session/cancel", { sessionId });
  expect(await hasty).toBe("cancelled");
});

test("files and images reach the model, and what it could not take is refused before it is stored", async () => {
  const { connect, scratch, server } = await editorStage(["Seen."], { wire: "anthropic" });
  const editor = await connect();
  const id = await editor.open();
  const uri = pathToFileURL(scratch.path("my file.js")).href;
  const image = { type: "image", mimeType: "image/jpeg", data: PNG };

  await expect(editor.prompt(id, { ...image, data: "AAAA" })).rejects.toThrow(/not a PNG/);
  await expect(editor.prompt(id, { type: "audio", mimeType: "audio/wav", data: "" })).rejects.toThrow(/audio/);
  await expect(editor.prompt(id, " ")).rejects.toThrow(/empty/);
  const selection = { type: "resource", resource: { uri: `${uri}#L1:2`, text: "unsaved text" } };
  await editor.prompt(id, "Compare ", { type: "resource_link", name: "x", uri }, " with ", selection, image);

  expect(server.requests).toHaveLength(1);
  expect(server.requests[0].text).toContain(`<file path="${scratch.path("my file.js")}#L1:2">\nunsaved text\n</file>`);
  expect(server.requests[0].raw).toContain('"media_type":"image/png"');
  await editor.load(id);
  const path = scratch.path("my file.js");
  expect(editor.text("user_message_chunk")).toBe(`Compare ${path} with ${path}#L1:2<image>`);
});

test("commands and modes work, and the thread follows /clear, also when it is loaded again", async () => {
  const edit = callOf("write_file", { path: "a.txt", content: "x" });
  const script = [edit, callOf("exit_plan_mode", { plan: "Write it." }), edit, "Old.", "Hello, Ada."];
  const { connect, scratch, server } = await editorStage(script, { files: { ".cambium/commands/hi.md": "Greet $1" } });
  const editor = await connect();
  const sessionId = await editor.open();
  const setMode = (modeId) => editor.agent.request("session/set_mode", { sessionId, modeId });

  await expect(setMode("yolo")).rejects.toThrow(/ask, edits/);
  await setMode("edits");
  await setMode("plan");
  await editor.prompt(sessionId, "Write it");
  expect(editor.calls().map(({ status }) => status)).toEqual(["failed", "completed", "completed"]);
  expect(editor.questions).toMatchObject([{ options: [{ optionId: "once" }, { optionId: "deny" }] }]);
  expect(editor.of("current_mode_update").map(({ currentModeId }) => currentModeId)).toEqual([
    "edits",
    "plan",
    "edits",
  ]);
  expect(editor.text()).toBe("Old.");

  const [{ availableCommands }] = editor.of("available_commands_update");
  expect(availableCommands.map(({ name }) => name)).toEqual(expect.arrayContaining(["undo", "hi"]));
  await editor.prompt(sessionId, "/undo");
  expect(scratch.exists("a.txt")).toBe(false);
  await editor.prompt(sessionId, "/clear");
  expect(await editor.prompt(sessionId, "/hi Ada")).toBe("end_turn");
  expect(server.requests.at(-1).text).toContain("Greet Ada");
  expect(server.requests.at(-1).text).not.toContain("Old.");
  expect(editor.text("user_message_chunk")).toBe("");

  editor.updates.length = 0;
  await editor.load(sessionId);
  expect(editor.text("user_message_chunk")).toBe("/hi Ada");
  expect(editor.text()).toContain("Hello, Ada.");
});

test("limits, refusals and failures each have their stop reason, and abandoned text is marked", async () => {
  const read = callOf("read_file", { path: "sum.js" });
  const { connect, server } = await editorStage([], { config: { max_turns: 2, output_retries: 0 } });
  const editor = await connect({ clientCapabilities: { session: { notices: {} } } });
  const id = await editor.open();
  const stopOf = (...steps) => {
    server.enqueue(...steps);
    return editor.prompt(id, "Go");
  };

  expect(await stopOf({ text: "A first try", fault: { type: "eof" } }, "A second try")).toBe("end_turn");
  expect(editor.text()).toMatch(/^A first try\s+> The reply above was abandoned.*\s+A second try$/);
  expect(editor.of("notice")).toMatchObject([{ severity: "warning" }]);
  expect(await stopOf(read, read)).toBe("max_turn_requests");
  expect(await stopOf({ text: "Half", stop: "length" })).toBe("max_tokens");
  expect(await stopOf({ text: "No.", stop: "refusal" })).toBe("refusal");
  await expect(stopOf({ fault: { type: "status", status: 401 } })).rejects.toThrow(/key/i);
  expect(await stopOf("Fine.")).toBe("end_turn");
});

test("each session has its own directory, configuration and MCP servers", async () => {
  const other = { "other/.cambium/config.json": '{"system_prompt": "Be other.", "approval_mode": "allow"}' };
  const echo = throughPair("mcp__mine__echo", { a: 1 });
  const { connect, scratch, server } = await editorStage([echo, "One.", running("pwd"), "Two."], { files: other });
  const editor = await connect();
  const [first, second] = await Promise.all([
    editor.open({ mcpServers: [{ name: "mine", env: [], ...stdioServer() }] }),
    editor.open({ cwd: scratch.path("other") }),
  ]);
  await editor.prompt(first, "/mcp reload");
  await editor.prompt(first, "Go");
  await editor.prompt(second, "Go");

  expect(server.requests[1].lastText).toContain('echo got {"a":1}');
  expect(server.requests.map(({ system }) => system.includes("Be other."))).toEqual([false, false, true, true]);
  expect(server.requests[3].lastText).toContain(scratch.path("other"));
  expect(server.requests[3].raw).not.toContain("mcp_call");
  expect(editor.text()).toContain("cambium trust");
  await expect(editor.open({ cwd: "other" })).rejects.toThrow(/absolute/);
  await editor.agent.request("session/close", { sessionId: first });
  await expect(editor.prompt(first, "Go")).rejects.toThrow(/not open/);
});

test("a credential is masked everywhere but in its question, which the editor may answer", async () => {
  const secret = "hunter2-hunter2-77";
  const { connect } = await editorStage([running(`echo ${secret} | tee out`), `It is ${secret}.`]);
  const editor = await connect({ env: { MY_TOKEN: secret } });
  const id = await editor.open();
  await editor.prompt(id, `Print ${secret}`);
  expect(editor.text()).toBe("It is [masked].");
  expect(editor.calls()).toMatchObject([{ status: "completed", title: "echo [masked] | tee out" }]);
  await editor.load(id);

  expect(editor.questions[0].toolCall.title).toContain(secret);
  expect(JSON.stringify([editor.updates, await editor.agent.request("session/list", {})])).not.toContain(secret);
});

test("without a model, opening says how to set one up, and works once that is done", async () => {
  const { connect, scratch } = await editorStage();
  const editor = await connect({ noModel: true });
  await expect(editor.open()).rejects.toThrow(/cambium auth login/);
  scratch.configure({ provider: "debug", model: "echo" });
  await editor.prompt(await editor.open(), "Hello there");
  expect(editor.text()).toContain("Hello there");
});

test.for(["its input ends", "SIGTERM"])("when %s, a running command is ended and the turn recorded", async (how) => {
  const { connect, scratch, run } = await editorStage([SLEEPER]);
  const editor = await connect({ args: ALLOW });
  const id = await editor.open();
  editor.prompt(id, "Go").catch(() => {});
  await waitFor(() => editor.calls()[0]?.content?.length > 0);
  if (how === "SIGTERM") editor.child.kill(how);
  else editor.child.stdin.end();

  expect(await editor.exited).toEqual([0, null]);
  await waitFor(() => !isRunning(Number(scratch.read("pid"))));
  const resumed = await run(["--session", id, "--provider", "debug", "--model", "echo", "-p", "/last"]);
  expect(resumed.stdout).toContain("started");
});
