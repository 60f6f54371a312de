import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { defineTool, type Entry, type EntryType, type JsonObject, type Question } from "@cambium/protocol";
import { createScratch, type Reply, type Responder, type Step, startModelServer } from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import {
  type AgentSession,
  type Approval,
  backendOf,
  createHost,
  createSession,
  readSurroundings,
  type SessionOptions,
} from "../src/index.ts";

const call = (name: string, input: JsonObject): Reply => ({ calls: [{ name, arguments: input }] });
const bash = (command: string): Reply => call("bash", { command });
const write = (path: string, content = "text\n"): Reply => call("write_file", { path, content });

async function entries<T extends EntryType>(session: AgentSession, type: T): Promise<Entry<T>[]> {
  return Array.fromAsync(session.port.context.history([type]));
}

/** A project, a model that follows each turn's script, and a person who gives the answers in order and then says no. */
async function start(options: SessionOptions & { files?: Record<string, string> } = {}, answers: Approval[] = []) {
  const scratch = createScratch({ git: false, files: options.files });
  const server = await startModelServer();
  const questions: Question[] = [];
  const sessions: AgentSession[] = [];
  onTestFinished(async () => {
    await Promise.all(sessions.map((session) => session.close()));
    await Promise.all([server.close(), scratch.remove()]);
    expect(server.refusals).toEqual([]);
  });
  async function open(more: SessionOptions = {}): Promise<AgentSession> {
    const approve = (question: Question): Approval => answers[questions.push(question) - 1] ?? false;
    const defaults = { cwd: scratch.project, env: scratch.env({ server }), maxTurns: 30, approve };
    const session = await createSession({ ...defaults, ...options, ...more });
    sessions.push(session);
    return session;
  }
  const session = await open();
  /** The outcome of each call of the turn. */
  async function run(steps: Step[], on = session): Promise<string[]> {
    const before = (await entries(on, "result")).length;
    server.enqueue(...steps, "Done.");
    await on.turn("Tidy the project.");
    return (await entries(on, "result")).slice(before).map(({ outcome }) => outcome);
  }
  return { scratch, server, session, questions, open, run };
}

const delegate = defineTool({
  name: "delegate",
  description: "Hands a task to a child.",
  input: z.object({}),
  effects: () => [],
  async run(_, { session }) {
    const child = await session.spawn({ kind: "subagent" });
    return { text: (await child.run("Do it.").finally(child.close)).text };
  },
});

describe("answers", () => {
  test("an embedded session with no callback reads, and is refused the rest", async () => {
    const { run, scratch } = await start({ approve: undefined });
    expect(await run([bash("cat sum.js"), write("a.txt"), bash("touch b")])).toEqual(["ok", "refused", "refused"]);
    expect(readdirSync(scratch.cambiumHome)).toEqual([]);
  });

  test("once covers one call, and session covers the like until the session ends", async () => {
    const { run, questions, open } = await start({ home: true }, ["once", "session"]);
    expect(await run([bash("touch a"), bash("touch b"), bash("touch c && ls")])).toEqual(["ok", "ok", "ok"]);
    expect(questions.map(({ remember }) => remember)).toEqual([["bash(touch *)"], ["bash(touch *)"]]);
    expect(await run([bash("touch d")], await open())).toEqual(["refused"]);
  });

  test("always is saved privately for this project alone, and can be revoked from another session", async () => {
    const { run, scratch, open, session } = await start({ home: true }, ["always"]);
    await run([bash("touch a")]);
    const [file = ""] = readdirSync(join(scratch.cambiumHome, "permissions"));
    expect(statSync(join(scratch.cambiumHome, "permissions", file)).mode & 0o777).toBe(0o600);

    const later = await open();
    expect(await run([bash("touch b")], later)).toEqual(["ok"]);
    expect(await entries(later, "call_start")).toMatchObject([{ allowedBy: "saved rule bash(touch *)" }]);
    scratch.write("../other/a.txt", "");
    expect(await run([bash("touch c")], await open({ cwd: scratch.path("../other") }))).toEqual(["refused"]);

    await session.command("/permissions revoke bash(touch *)");
    expect(await run([bash("touch d")], later)).toEqual(["refused"]);
  });

  test("a saved answer covers no flagged command, credential or script that the person did not see", async () => {
    const { run, questions } = await start({}, ["session"]);
    const steps = [bash("touch a"), bash("touch ../outside"), bash("touch .env"), bash("node - <<EOF\n1\nEOF")];
    expect(await run(steps)).toEqual(["ok", "refused", "refused", "refused"]);
    expect(questions.slice(1).map(({ remember }) => remember)).toEqual([
      ["bash(touch ../outside)"],
      undefined,
      undefined,
    ]);
  });

  test("an answer for edits does not reach into .git, while a rule that was typed covers what it names", async () => {
    const { run, session } = await start({}, ["session"]);
    expect(await run([write("a"), write("src/b"), write(".git/hooks/pre-commit")])).toEqual(["ok", "ok", "refused"]);
    await session.command("/permissions allow bash(touch ../*)");
    expect(await run([bash("touch ../outside")])).toEqual(["ok"]);
  });

  test("only the first request to a host asks, but every upload does", async () => {
    const reach = defineTool({
      name: "reach",
      description: "Pretends to send a request.",
      input: z.object({ host: z.string(), upload: z.boolean().optional() }),
      effects: (input) => [{ kind: "host", ...input }],
      run: async () => ({ text: "Sent." }),
    });
    const { run, questions } = await start({ tools: [reach] }, [false, true]);
    const [a, b] = [{ host: "a.test" }, { host: "b.test" }];
    const steps = [a, a, a, b, { ...a, upload: true }].map((input) => call("reach", input));
    expect(await run(steps)).toEqual(["refused", "ok", "ok", "refused", "refused"]);
    expect(questions).toHaveLength(4);
  });

  test("a damaged file of saved answers allows nothing and is not overwritten", async () => {
    const { run, scratch, session } = await start({ home: true }, ["always"]);
    await session.command("/permissions allow bash(touch *)");
    const folder = join(scratch.cambiumHome, "permissions");
    const file = join(folder, readdirSync(folder)[0] ?? "");
    scratch.write(file, '{"allow": ["bash(touch *)"');
    expect(await run([bash("mkdir a"), bash("mkdir b"), bash("touch c")])).toEqual(["ok", "ok", "refused"]);
    expect(scratch.read(file)).toBe('{"allow": ["bash(touch *)"');
    expect((await session.command("/permissions allow network")).text).toContain("Repair or delete it");
  });

  test("a question that holds a credential is for this machine only", async () => {
    const { run, questions } = await start();
    const token = `ghp_${"a1".repeat(18)}`;
    await run([
      bash(`./deploy ${token}`),
      write("a.js", 'const password = "hunter2hunter2";'),
      write(".env"),
      write("b"),
    ]);
    expect(questions.map(({ localOnly }) => localOnly)).toEqual([true, true, true, undefined]);
  });
});

describe("/permissions", () => {
  test("changes the mode, which a resumed session keeps unless another is configured", async () => {
    const { run, session, open } = await start({ home: true, key: "k" });
    expect((await session.command("/permissions mode next")).data).toEqual({ mode: "edits" });
    expect(await run([write("a")])).toEqual(["ok"]);
    await session.close();
    const resumed = await open();
    expect(resumed.host.policy.status(resumed.port.context)).toEqual({ mode: "edits", planning: false });
    await resumed.close();
    expect(await run([write("b")], await open({ config: { approval_mode: "deny" } }))).toEqual(["refused"]);
  });

  test("lists the rules, explains each part of a call, and lifts no deny", async () => {
    const { session } = await start({ config: { permissions: { "bash(git clean *)": "deny" } } });
    await session.command("/permissions allow bash(git *)");
    expect((await session.command("/permissions")).text).toContain(
      "deny  bash(git clean *)\n  allow bash(git *)  (session)",
    );
    expect((await session.command("/permissions explain git add . && git clean -n")).data).toMatchObject({
      verdict: "deny",
      parts: [{ by: "session rule bash(git *)" }, { by: "rule bash(git clean *)" }],
    });
  });

  test.for([
    ["mode fast", "The modes are ask, edits"],
    ["allow npm test", "is not a rule"],
    ["grant directory missing", "is not a directory"],
    ["grant directory ~", "cannot be granted"],
    ["revoke bash", "is not a saved or session grant"],
    ["frobnicate", "Usage:"],
  ])("says what is wrong with %s", async ([args, message = ""]) => {
    const { session } = await start();
    expect(await session.command(`/permissions ${args}`)).toMatchObject({
      status: "failed",
      text: expect.stringContaining(message),
    });
  });

  test("changes nothing for someone who is no operator", async () => {
    const { session } = await start({ plan: true });
    const origin = { door: "matrix", sender: "guest", role: "normal" } as const;
    for (const line of ["/permissions mode allow", "/plan off"])
      await session.port.submit({ type: "command", key: line, line, origin });
    await session.command("/tasks");
    expect((await entries(session, "command_end")).map(({ ok }) => ok)).toEqual([false, false, undefined]);
    expect(session.host.policy.status(session.port.context)).toEqual({ mode: "ask", planning: true });
  });
});

describe("the monitor", () => {
  const review = (supervisor = {}): SessionOptions => ({ config: { approval_mode: "review", supervisor } });
  const idIn = (request: Parameters<Responder>[0]): string => JSON.parse(request.messages[0]?.text ?? "").id;
  const rules =
    (verdict: string): Responder =>
    (request) =>
      `REQUEST: ${idIn(request)}\nVERDICT: ${verdict}\nREASON: Use make.`;

  test("approves or refuses with a reason, and is journalled as the one who decided", async () => {
    const { run, session, server, questions } = await start(review({ model: "small" }));
    expect(await run([bash("ls"), bash("touch a"), rules("approve"), bash("touch b"), rules("refuse")])).toEqual([
      "ok",
      "ok",
      "refused",
    ]);
    expect(questions).toEqual([]);
    expect((await entries(session, "call_start")).map(({ allowedBy }) => allowedBy)).toEqual(["read-only", "monitor"]);
    expect(server.requests.at(-1)?.results.at(-1)?.text).toContain("The monitor refused it. Use make.");
    const asked = server.requests[2];
    expect(asked?.model).toBe("small");
    expect(JSON.parse(asked?.lastText ?? "")).toMatchObject({
      approvers_said: ["Tidy the project."],
      call: { tool: "bash", arguments: { command: "touch a" } },
    });
  });

  test("is not asked about a flagged call, or one that holds a credential", async () => {
    const { run, server, questions } = await start(review());
    await run([bash("touch ../outside"), bash(`./deploy ghp_${"a1".repeat(18)}`)]);
    expect([server.requests.length, questions.length]).toEqual([3, 2]);
  });

  test("can read the project and nothing more", async () => {
    const { run, server, scratch } = await start({ ...review(), files: { ".env": "A=marker" } });
    const tries = [call("read_file", { path: "sum.js" }), call("read_file", { path: ".env" }), write("b")];
    await run([bash("touch a"), ...tries, rules("approve")]);
    const seen = server.requests[4]?.results.map(({ text }) => text);
    expect(seen).toEqual([
      expect.stringContaining("sum"),
      expect.stringContaining("Refused"),
      expect.stringContaining("Unknown tool"),
    ]);
    expect([scratch.exists("a"), scratch.exists("b")]).toEqual([true, false]);
  });

  test.for<[string, Step, JsonObject, string]>([
    ["passes", rules("pass"), {}, "Use make."],
    ["is garbled", "Looks fine, approve.", {}, "garbled"],
    ["gives two verdicts", rules("refuse\nVERDICT: approve"), {}, "garbled"],
    ["echoes another id", "REQUEST: 1\nVERDICT: approve\nREASON: Fine.", {}, "another request"],
    ["fails", { fault: { type: "status", status: 403 } }, {}, "It failed"],
    ["runs out of turns", call("list_files", {}), { max_turns: 1 }, "reached a limit"],
  ])("leaves the call to a person when it %s", async ([, step, supervisor, why]) => {
    const { run, questions } = await start(review(supervisor));
    expect(await run([bash("touch a"), step])).toEqual(["refused"]);
    expect(questions[0]?.reason).toContain(why);
  });

  test("is stopped when it is late", async () => {
    const script: Responder = (request) =>
      request.system.includes("VERDICT")
        ? { fault: { type: "hang" } }
        : request.results.length > 0
          ? "Done."
          : bash("touch a");
    await using slow = await startModelServer({ script });
    const { open, scratch, questions } = await start(review({ timeout_sec: 0.05 }));
    await (await open({ env: scratch.env({ server: slow }) })).turn("Go.");
    expect(questions[0]?.reason).toContain("did not rule within 0.05 seconds");
  });

  test("can use another provider, until the session has read a personal path", async () => {
    await using other = await startModelServer({ script: [rules("approve")] });
    const supervisor = { provider: "openai", model: "small" };
    const { run, open, scratch, server } = await start({ files: { "diary/a.txt": "dear" } });
    const env = { ...scratch.env({ server }), OPENAI_BASE_URL: other.baseUrl("responses"), OPENAI_API_KEY: "dummy" };
    const session = await open({ env, config: { approval_mode: "review", supervisor, personal_paths: ["diary"] } });
    const steps = [bash("touch a"), bash("cat diary/a.txt"), bash("touch b"), rules("approve")];
    expect(await run(steps, session)).toEqual(["ok", "ok", "ok"]);
    expect(other.requests.map(({ wire, model }) => [wire, model])).toEqual([["responses", "small"]]);
  });

  test("takes its thinking and effort from the supervisor settings", async () => {
    const { run, server } = await start(review({ thinking: "adaptive", reasoning_effort: "low" }));
    await run([bash("touch a"), rules("approve")]);
    expect(server.requests[1]?.body).toMatchObject({
      thinking: { type: "adaptive" },
      output_config: { effort: "low" },
    });
  });
});

describe("plan mode", () => {
  const allow = { config: { approval_mode: "allow" } } as const;
  const exit = call("exit_plan_mode", { plan: "Write a." });

  test("only reads until a person approves the plan, even in allow mode", async () => {
    const { run, questions, session } = await start({ ...allow, plan: true }, [{ deny: "Too vague." }, true]);
    const steps = [bash("cat sum.js"), write("a"), bash("touch a"), exit, write("a"), exit, write("a")];
    expect(await run(steps)).toEqual(["ok", "refused", "refused", "refused", "refused", "ok", "ok"]);
    expect(questions[1]).toMatchObject({ arguments: { plan: "Write a." } });
    expect(questions[1]?.remember).toBeUndefined();
    expect(session.port.context.state.facts.plan_mode).toEqual({ on: false, plan: "Write a." });
  });

  test("is switched by /plan with a note, leaving the request's prefix whole", async () => {
    const { run, session, server } = await start(allow);
    expect(await run([exit])).toEqual(["error"]);
    await session.command("/plan");
    expect(await run([write("a")])).toEqual(["refused"]);
    await session.command("/plan off");
    expect(await run([write("a")])).toEqual(["ok"]);
    const notes = (await entries(session, "note")).map(({ text }) => text.slice(0, 15));
    expect(notes.filter((text) => text.startsWith("Plan"))).toEqual(["Plan mode is on", "Plan mode is of"]);
    expect(server.requests.slice(1).every((request) => request.extendsPrevious)).toBe(true);
  });

  test("holds for a child, which cannot leave it", async () => {
    const { run, server, scratch, questions } = await start({ ...allow, plan: true, tools: [delegate] }, [true]);
    await run([call("delegate", {}), exit, write("a"), "Blocked."]);
    expect(server.requests[1]?.text).toContain("Plan mode is on");
    expect(server.requests[3]?.results.at(-1)?.text).toContain("plan mode only reads");
    expect([scratch.exists("a"), questions]).toEqual([false, []]);
  });
});

test("the task list is kept in deny mode, pinned, shown by /tasks, and unchanged by a bad update", async () => {
  const { run, session } = await start({ config: { approval_mode: "deny" } });
  const tasks = [
    { text: "Read\nit", status: "done" },
    { text: "Fix it", status: "in_progress" },
  ];
  const blank = [{ text: " ", status: "done" }];
  expect(await run([call("update_tasks", { tasks }), call("update_tasks", { tasks: blank })])).toEqual(["ok", "error"]);
  expect((await entries(session, "result"))[0]?.pinned).toBe("tasks");
  expect((await session.command("/tasks")).text).toBe("[x] Read it\n[>] Fix it");
  expect((await session.command("/tasks clear")).data).toEqual({ tasks: [] });
});

describe("a personal path", () => {
  const files = { "diary/day.txt": "needle", "../letters/a.txt": "dear" };
  const options = { files, tools: [delegate], config: { personal_paths: ["diary", "../letters"] } };

  test("is left out of a wider search, and marks the top session when a child reads it", async () => {
    const { run, session, server, scratch } = await start(options);
    await run([call("grep_files", { pattern: "needle" })]);
    expect(server.requests[1]?.results[0]?.text).not.toContain("day.txt");
    expect(session.port.context.state.facts.personal_data).toBeUndefined();
    await run([call("delegate", {}), call("read_file", { path: "diary/day.txt" }), "Read."]);
    expect(session.port.context.state.facts.personal_data).toEqual({ path: scratch.path("diary/day.txt") });
  });

  test("that needs approval marks the session only once it is approved", async () => {
    const { run, session } = await start(options, [false, true]);
    await run([bash("cat ../letters/a.txt")]);
    expect(session.port.context.state.facts.personal_data).toBeUndefined();
    await run([bash("cat ../letters/a.txt")]);
    expect(session.port.context.state.facts.personal_data).toBeDefined();
  });
});

describe("relative restrictions", () => {
  const files = { "app/a/x": "", "app/b/x": "", "app/c/x": "", "app/d/x": "" };
  const config = {
    denied_paths: ["app/a"],
    personal_paths: ["app/b"],
    permissions: { "write_file(app/c/**)": "deny" },
  };
  const writes = ["a", "b", "c", "d"].map((folder) => write(`${folder}/new`));
  const outcomes = ["refused", "refused", "refused", "ok"];

  test("still hold after /cd", async () => {
    const { run, session } = await start({ files, config: { ...config, approval_mode: "allow" } });
    await session.command("/cd app");
    expect(await run(writes)).toEqual(outcomes);
  });

  test("of a project's file hold in a session that starts in one of its folders", async () => {
    const { run, open, scratch } = await start({ files: { ...files, ".cambium/config.json": JSON.stringify(config) } });
    scratch.git("init");
    const inner = await open({ cwd: scratch.path("app"), home: true, approve: () => true });
    expect(await run(writes, inner)).toEqual(outcomes);
  });

  test("in allowed_paths do not widen with /cd, and leave /undo working", async () => {
    const { run, session, scratch } = await start({
      files,
      config: { allowed_paths: ["app"], approval_mode: "allow" },
    });
    expect(await run([write("app/new")])).toEqual(["ok"]);
    await session.command("/undo");
    expect(scratch.exists("app/new")).toBe(false);
    await session.command("/cd ..");
    expect(await run([write("app/new"), write("project/app/new")])).toEqual(["refused", "ok"]);
  });
});

test("memory is saved unasked, but not in plan mode or deny mode", async () => {
  const { run, session, questions } = await start({ home: true });
  const save = [call("memory", { action: "add", text: "Prefers tabs." }), call("memory", { action: "search" })];
  expect(await run(save)).toEqual(["ok", "ok"]);
  await session.command("/plan on");
  expect(await run(save)).toEqual(["refused", "ok"]);
  await session.command("/plan off");
  await session.command("/permissions mode deny");
  expect(await run(save)).toEqual(["refused", "ok"]);
  expect(questions).toEqual([]);
});

describe("sandbox mode", () => {
  const leave = (command: string): Reply => call("bash", { command, unsandboxed: true });

  test.for(["ask", "edits"])("is not given up for %s by an untrusted project", async (mode) => {
    const { open, scratch } = await start({ files: { ".cambium/config.json": `{"approval_mode": "${mode}"}` } });
    scratch.configure({ approval_mode: "sandbox" });
    const { host, port } = await open({ home: true });
    expect(host.policy.status(port.context).mode).toBe("sandbox");
  });

  test("holds programs to a write_file deny, which uncovers nothing that is hidden", async ({ skip }) => {
    const permissions = { deny: ["write_file(kept/**)", "write_file(vault/inner/**)"] };
    const { run, session, scratch } = await start({
      config: { approval_mode: "sandbox", permissions, denied_paths: ["vault"] },
      files: { "kept/a": "old", "vault/inner/a": "", "write.sh": "echo new > kept/a", "read.sh": "cat vault/inner/a" },
    });
    const absence = await session.host.policy.sandboxAbsence();
    skip(absence !== undefined, absence);
    expect(await run([bash("cat kept/a"), bash("sh write.sh"), bash("sh read.sh")])).toEqual(["ok", "error", "error"]);
    expect(scratch.read("kept/a")).toBe("old");
  });

  test("asks before a command leaves, and a saved grant lets the same command out", async ({ skip }) => {
    const { run, session, scratch, questions } = await start({ config: { approval_mode: "sandbox" } }, [
      false,
      "session",
    ]);
    const absence = await session.host.policy.sandboxAbsence();
    skip(absence !== undefined, absence);
    scratch.write("../home/marker", "");
    scratch.write("outside.sh", 'test -e "$HOME/marker"');
    expect(await run([bash("sh outside.sh"), leave("sh outside.sh")])).toEqual(["error", "refused"]);
    expect(questions[0]).toMatchObject({
      reason: "The command would run outside the sandbox.",
      remember: ["unsandboxed(sh outside.sh)"],
    });
    const steps = [leave("sh outside.sh"), bash("sh outside.sh"), bash("touch a && sh outside.sh")];
    expect(await run(steps)).toEqual(["ok", "ok", "error"]);
    expect(questions).toHaveLength(2);
  });

  test("a granted directory is writable by commands and file tools until it is revoked", async ({ skip }) => {
    const { run, session, scratch } = await start({
      config: { approval_mode: "sandbox" },
      files: { "../notes/old": "" },
    });
    const absence = await session.host.policy.sandboxAbsence();
    skip(absence !== undefined, absence);
    await session.command("/permissions grant directory ../notes");
    expect(await run([bash("touch ../notes/a"), write("../notes/b")])).toEqual(["ok", "ok"]);
    await session.command("/permissions revoke all");
    await run([bash("touch ../notes/c"), write("../notes/d")]);
    expect(readdirSync(scratch.path("../notes"))).toEqual(["a", "b", "old"]);
  });

  test("a network grant lets a command reach a local server", async ({ skip }) => {
    const { run, session, server } = await start({ config: { approval_mode: "sandbox" } });
    const absence = await session.host.policy.sandboxAbsence();
    skip(absence !== undefined, absence);
    const { port } = new URL(server.baseUrl("chat"));
    const connect = bash(`node -e "net.connect(${port}, '127.0.0.1', process.exit)"`);
    expect(await run([connect])).toEqual(["error"]);
    await session.command("/permissions grant network");
    expect(await run([connect])).toEqual(["ok"]);
  });
});

test("a mention is refused by a host's guard, as the model's own read would be", async () => {
  await using scratch = createScratch({ git: false, files: { "a.txt": "Hello" } });
  const host = await createHost(await readSurroundings({ cwd: scratch.project, env: scratch.env() }), {
    model: { provider: "debug" },
    guard: (gate) => ({
      decide: async (request) => ({ ...(await gate.decide(request)), verdict: "deny", reason: "Not today." }),
    }),
  });
  onTestFinished(host.close);
  const door = await backendOf(host, await host.open());
  await expect(door.attach("a.txt")).rejects.toThrow("@a.txt cannot be attached: Not today.");
});
