import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  callOf,
  httpServer,
  isRunning,
  mcpToolsOf,
  modernServer,
  sseServer,
  stdioServer,
  throughPair,
} from "../../mcp/test/fixtures/servers.ts";
import { createSession, readSurroundings } from "../src/index.ts";
import { mcpOf, trustProject } from "../src/program.ts";

const LISTED = { mcp_wait_ms: 30_000 };

async function open(servers, { config = {}, files = {}, trusted = false, ...options } = {}) {
  const model = await startModelServer({ script: [] });
  const scratch = createScratch({ files, git: false });
  const place = { cwd: scratch.project, home: scratch.cambiumHome, env: { PATH: process.env.PATH, ...options.env } };
  const trust = async () => {
    const { dirs, config } = await readSurroundings(place);
    trustProject(dirs, config.project);
  };
  if (trusted) await trust();
  const session = await createSession({
    ...options,
    ...place,
    provider: "openai_compatible",
    model: "scripted",
    baseUrl: model.baseUrl("chat"),
    config: { approval_mode: "allow", mcp_servers: servers, mcp_sync: { failure_backoff_base_ms: 0 }, ...config },
  });
  const notices = [];
  void (async () => {
    for await (const event of session) if (event.type === "notice") notices.push(event.text);
  })();
  onTestFinished(async () => {
    await session.close();
    await Promise.all([scratch.remove(), model.close()]);
    expect(model.refusals).toEqual([]);
  });
  /** Plays one step in a turn of its own, and gives what the model then reads. */
  async function play(step) {
    model.enqueue(step, "Done.");
    await session.turn("Go");
    return model.requests.at(-1).lastText;
  }
  return { session, model, scratch, play, notices, trust };
}

describe("the catalogue", () => {
  test.each([false, true])("every page is read once, with a stuck cursor: %s", async (stuckCursor) => {
    const { url } = await httpServer({ tools: ["a", "b", "a", "c"], pageSize: 2, stuckCursor });
    const { model, play } = await open({ s: { url } }, { config: LISTED });
    await play(callOf("mcp__s__c"));
    expect(mcpToolsOf(model.requests[0])).toEqual(["mcp_find", "mcp_call", "mcp__s__a", "mcp__s__b", "mcp__s__c"]);
  });

  test("an odd schema costs no other tool", async () => {
    const odd = { name: "odd", inputSchema: { type: "object" }, outputSchema: { properties: {} } };
    const { url } = await httpServer({ tools: ["a", odd, { name: "bad", inputSchema: 7 }, "b"] });
    const { play, notices } = await open({ s: { url } });
    for (const name of ["a", "odd", "b"]) expect(await play(callOf(`mcp__s__${name}`))).toContain(`${name} got {}`);
    expect(notices).toEqual(["MCP server s: The tool bad is left out: its inputSchema is not valid."]);
  });

  test("200 tools add less than 500 tokens, and one is found and called", async () => {
    const wanted = { name: "closeTicket", description: "Resolves a ticket.", inputSchema: { required: ["id"] } };
    const tools = [...Array.from({ length: 199 }, (_, n) => `tool_${n}`), wanted];
    const { url } = await httpServer({ tools, instructions: "Ids are numbers." });
    const [bare, full] = [await open({}), await open({ desk: { url } }, { config: LISTED })];
    await bare.play(callOf("list_files"));
    const found = await full.play(callOf("mcp_find", { query: "close tickets" }));

    expect(mcpToolsOf(bare.model.requests[0])).toEqual([]);
    expect(full.model.requests[0].raw.length - bare.model.requests[0].raw.length).toBeLessThan(1000);
    expect(full.model.requests[0].text).toContain("desk (200 tools)");
    expect(found).toContain('mcp__desk__closeTicket: Resolves a ticket.\narguments: {"required":["id"]}');
    expect(found).toContain("Ids are numbers.");
    expect(await full.play(callOf("mcp_call", { name: "mcp__desk__closeTicket", arguments: '{"id":7}' }))).toContain(
      'got {"id":7}',
    );
    expect(await full.play(throughPair("close_ticket"))).toContain("The nearest are mcp__desk__closeTicket");
  });

  test("a tool that appears later is announced and called, and the prefix stays", async () => {
    const { model, play } = await open({ s: stdioServer({ tools: ["grow"] }) }, { config: LISTED });
    await play(callOf("mcp__s__grow"));
    expect(await play(throughPair("mcp__s__grown"))).toContain("grown got");
    expect(model.requests.at(-1).text).toContain("s (mcp__s__grown)");
    expect(model.requests.slice(1).map((request) => request.divergence)).toEqual([undefined, undefined, undefined]);
  });

  test("a slow server holds back no request, and a search waits for it", async () => {
    const { model, scratch, play } = await open({ slow: stdioServer({ after: "go" }) });
    const found = play(() => {
      scratch.write("go", "");
      return callOf("mcp_find");
    });
    expect(await found).toContain("mcp__slow__echo");
    expect(mcpToolsOf(model.requests[0])).toEqual(["mcp_find", "mcp_call"]);
  });

  test("allowlists keep servers from starting and tools from being called", async () => {
    const [a, b] = [await httpServer({ tools: ["get_x", "put_x"] }), await httpServer()];
    const config = { ...LISTED, allowed_mcp_servers: ["a"], allowed_mcp_tools: ["a.get_*"] };
    const { model, play } = await open({ a: { url: a.url }, b: { url: b.url } }, { config });
    expect(await play(throughPair("mcp__a__put_x"))).toContain("There is no MCP tool");
    expect(mcpToolsOf(model.requests[0]).slice(2)).toEqual(["mcp__a__get_x"]);
    expect([a.seen.includes("tools/call"), b.seen]).toEqual([false, []]);
  });
});

describe("the gate", () => {
  test("a deny rule holds for a direct call and through the pair", async () => {
    const server = await httpServer();
    const config = { permissions: { "mcp__github__*": "deny", mcp_call: "allow" } };
    const { play } = await open({ github: { url: server.url } }, { config });
    for (const step of [callOf, throughPair])
      expect(await play(step("mcp__github__echo"))).toContain("denied by the rule mcp__github__*");
    expect(server.seen).not.toContain("tools/call");
  });

  test("a question names the real tool, and its answer covers that tool alone", async () => {
    const { url } = await httpServer({ tools: ["a", "b"] });
    const asked = [];
    const approve = (question) => asked.push([question.name, question.arguments]) && "session";
    const { play } = await open({ s: { url } }, { config: { approval_mode: "ask" }, approve });
    for (const name of ["a", "a", "b"]) await play(throughPair(`mcp__s__${name}`, { n: 1 }));
    expect(asked).toEqual([
      ["mcp__s__a", { n: 1 }],
      ["mcp__s__b", { n: 1 }],
    ]);
  });
});

describe("a stdio server", () => {
  test("may fill stderr and print to stdout, and gets its own variables but no provider key", async () => {
    const server = stdioServer({ noise: true, tools: ["env"] }, { env: ["OWN=mine"] });
    const { play } = await open({ s: server }, { env: { OPENAI_API_KEY: "dummy-key" } });
    expect(await play(callOf("mcp__s__env", { name: "OWN" }))).toContain("OWN=mine");
    expect(await play(callOf("mcp__s__env", { name: "OPENAI_API_KEY" }))).toContain("(unset)");
  });

  test("that dies at start is reported with the end of its log, until the circuit opens", async () => {
    const mcp_sync = { failure_backoff_base_ms: 0, open_circuit_after_failures: 2 };
    const { play, scratch, session } = await open(
      { s: stdioServer({ noise: true, exit: 4, log: "log" }) },
      { config: { mcp_sync } },
    );
    const first = await play(callOf("mcp__s__echo"));
    expect(first).toMatch(/exited with code 4\. Its log ends:\n.*last words/s);
    expect(first.length).toBeLessThan(2500);
    await play(callOf("mcp__s__echo"));
    expect(await play(callOf("mcp__s__echo"))).toContain("After 2 failures in a row");
    expect((await session.command("/mcp")).text).toMatch(/^s: circuit open, next try in \d+ s/);
    expect(scratch.read("log").match(/start/g)).toHaveLength(2);
  });

  test("that dies in a call is started again, and the call is not repeated", async () => {
    const { play, scratch } = await open({ s: stdioServer({ tools: ["crash", "echo"], log: "log" }) });
    expect(await play(callOf("mcp__s__crash"))).toMatch(/code 3.*out of cheese.*not sent again/s);
    expect(await play(callOf("mcp__s__echo"))).toContain("echo got");
    expect(scratch.read("log").match(/call crash/g)).toHaveLength(1);
  });

  test("is told of a timeout and of an interrupt, and keeps running", async () => {
    const servers = {
      s: stdioServer({ tools: ["hang"], log: "log" }),
      t: stdioServer({ tools: ["hang"] }, { timeout_sec: 0.05 }),
    };
    const { play, scratch, session, model } = await open(servers, { config: LISTED });
    expect(await play(callOf("mcp__t__hang"))).toContain("did not answer within 0.05 seconds");
    const stop = new AbortController();
    model.enqueue(callOf("mcp__s__hang"));
    const turn = session.turn("Go", { signal: stop.signal });
    await waitFor(() => scratch.read("log").includes("call hang"));
    stop.abort();
    expect((await turn).status).toBe("cancelled");
    await waitFor(() => scratch.read("log").includes("notifications/cancelled"));
    expect((await mcpOf(session.host).status()).servers.map(({ state }) => state)).toEqual(["ready", "ready"]);
  });

  test("behind a wrapper gets the end of its input, then TERM, then KILL", async () => {
    const { command, args } = stdioServer({ stubborn: true, tools: ["pid"], log: "log" });
    const { play, session, scratch } = await open({
      s: { command: "sh", args: ["-c", '"$@"; true', "sh", command, ...args] },
    });
    const pid = Number(/pid (\d+)/.exec(await play(callOf("mcp__s__pid")))[1]);
    await session.close();
    await waitFor(() => !isRunning(pid));
    expect(scratch.read("log")).toMatch(/EOF\n(TERM\n)+$/);
  });
});

describe("an HTTP server", () => {
  test.each([404, 400])("that has forgotten the session (%i) is initialised again", async (staleStatus) => {
    const server = await httpServer();
    const { play } = await open({ s: { url: server.url, headers: { "X-Team": "blue" } } });
    await play(callOf("mcp__s__echo"));
    Object.assign(server, { staleStatus, session: 7, seen: [] });
    expect(await play(callOf("mcp__s__echo"))).toContain("echo got");
    expect(server.seen).toEqual(["initialize", "notifications/initialized", "tools/list", "tools/call"]);
    expect(server.headers["x-team"]).toBe("blue");
  });

  test("that hangs up on a call does not get it again", async () => {
    const server = Object.assign(await httpServer(), { drop: true });
    const { play } = await open({ s: { url: server.url } });
    expect(await play(callOf("mcp__s__echo"))).toContain("may have taken effect");
    expect(server.seen.filter((method) => method === "tools/call")).toHaveLength(1);
  });

  test("that speaks only the newest revision works", async () => {
    const { play } = await open({ s: await modernServer() });
    expect(await play(callOf("mcp__s__greet"))).toContain("hello");
  });

  test("with OAuth is signed in to by /mcp login, renewed unasked, and left by /mcp logout", async () => {
    const server = await httpServer({ oauth: true });
    const { play, session, notices } = await open({ s: { url: server.url } });
    expect(await play(callOf("mcp__s__echo"))).toContain("Run /mcp login s");

    const login = session.command("/mcp login s");
    await waitFor(() => notices.some((text) => text.startsWith("Visit")));
    await fetch(notices.at(-1).split("\n")[1]);
    expect((await login).text).toContain("s: ready, 1 tool");
    server.expired = true;
    expect(await play(callOf("mcp__s__echo"))).toContain("echo got");
    expect(server.grants).toEqual(["authorization_code", "refresh_token"]);
    expect(session.host.secrets()).toContain("access-2");

    await session.command("/mcp logout s");
    expect((await session.command("/mcp")).text).toContain("s: needs sign-in");
  });

  test.each([
    ["a foreign issuer", () => "http://other.invalid", true],
    ["a foreign issuer, in the 2025-03-26 way", () => "http://other.invalid", false],
    ["another issuer than its resource does", (origin) => `${origin}/tenant`, true],
  ])("whose metadata names %s is sent nothing", async (_name, issuer, resource) => {
    const server = await httpServer({ oauth: true, issuer, resource });
    const oauth = { grant: "client_credentials", client_id: "id", client_secret: "dummy-secret" };
    const { session } = await open({ s: { url: server.url }, unattended: { url: server.url, oauth } });
    expect((await session.command("/mcp login s")).text).toContain("Issuer mismatch");
    expect((await session.command("/mcp")).text).toMatch(/unattended: failed.*\n.*Issuer mismatch/);
    expect(server.paths.filter((path) => /^\/(registration|authorization|token)/.test(path))).toEqual([]);
  });

  test.each(["sse", undefined])(
    "on the older SSE transport works with the type %s, also after its stream broke",
    async (type) => {
      const server = await sseServer();
      const { play, session } = await open({
        s: { type, url: server.url, headers: { "X-Team": "blue" }, timeout_sec: 20 },
      });
      expect(await play(callOf("mcp__s__echo"))).toContain("echo got");
      server.stream.destroy();
      await waitFor(async () => (await mcpOf(session.host).status()).servers[0].state !== "ready");
      expect(await play(callOf("mcp__s__echo"))).toContain("echo got");
      expect(new Set(server.headers)).toEqual(new Set(["blue"]));
    },
  );
});

describe("a change to .mcp.json", () => {
  const fileOf = (url) => JSON.stringify({ mcpServers: { s: { url } } });

  test("that is invalid keeps the servers, and one that is valid waits for trust", async () => {
    const [first, second] = [await httpServer({ tools: ["old"] }), await httpServer({ tools: ["new"] })];
    const files = { ".mcp.json": fileOf(first.url) };
    const { play, scratch, notices, trust, session } = await open({}, { files, trusted: true });
    await play(callOf("mcp__s__old"));
    scratch.write(".mcp.json", '{"mcpServers": {');
    expect(await play(callOf("mcp__s__old"))).toContain("old got");
    expect(notices.at(-1)).toMatch(/\.mcp\.json, line 1.*stay as they were/);
    scratch.write(".mcp.json", JSON.stringify({ mcpServers: { s: { url: second.url, command: "both" } } }));
    expect(await play(callOf("mcp__s__old"))).toContain("old got");

    scratch.write(".mcp.json", fileOf(second.url));
    expect(await play(callOf("mcp__s__new"))).toContain("Unknown tool");
    expect(notices.at(-1)).toContain(`is not trusted. It would start s (${second.url})`);
    expect(second.seen).toEqual([]);

    await trust();
    expect(await play(callOf("mcp__s__new"))).toContain("new got");
    expect(await mcpOf(session.host).status()).toMatchObject({ reloads: 4, failedReloads: 2 });
  });

  test("brings a session its first server in the very next turn", async () => {
    const { play, scratch, trust, model } = await open({});
    await play(callOf("list_files"));
    scratch.write(".mcp.json", fileOf((await httpServer()).url));
    await trust();
    expect(await play(throughPair("mcp__s__echo"))).toContain("echo got");
    expect(mcpToolsOf(model.requests[2])).toEqual(["mcp_find", "mcp_call"]);
  });
});

describe("a setting", () => {
  test.each([
    [{ mcp_listed_tools: 2 }, ["mcp_find", "mcp_call", "mcp__s__a", "mcp__s__b"]],
    [{ mcp_listed_tools: 1 }, ["mcp_find", "mcp_call"]],
    [{ mcp_enabled: false }, []],
  ])("such as %j decides which tools a request lists", async (config, listed) => {
    const { url } = await httpServer({ tools: ["a", "b"] });
    const { model, session } = await open({ s: { url } }, { config: { ...LISTED, ...config } });
    model.enqueue("Done.");
    await session.turn("Go");
    expect(mcpToolsOf(model.requests[0])).toEqual(listed);
  });

  test.each([
    [[], []],
    [["cursor"], ["mcp__s__cursor"]],
    [["codex", "claude"], ["mcp__s__codex"]],
    [["claude", "cursor", "codex"], ["mcp__s__claude"]],
  ])("of mcp_import, %j, takes a server from the first agent that names it", async (mcp_import, listed) => {
    const urlOf = async (tool) => (await httpServer({ tools: [tool] })).url;
    const file = async (tool) => JSON.stringify({ mcpServers: { s: { type: "http", url: await urlOf(tool) } } });
    const files = {
      ".claude.json": await file("claude"),
      ".cursor/mcp.json": await file("cursor"),
      ".codex/config.toml": `[mcp_servers.s]\nurl = "${await urlOf("codex")}"`,
    };
    await using home = createScratch({ files, git: false });
    const options = { importServers: true, env: { HOME: home.project }, config: { ...LISTED, mcp_import } };
    const { model, session } = await open({}, options);
    model.enqueue("Done.");
    await session.turn("Go");
    expect(mcpToolsOf(model.requests[0]).slice(2)).toEqual(listed);
  });

  test("names a file of servers, which needs no trust and replaces the project's", async () => {
    const { url } = await httpServer({ tools: ["a"] });
    const file = (name) => JSON.stringify({ mcpServers: { [name]: { url } } });
    const files = { "mine.json": file("mine"), ".mcp.json": file("theirs") };
    const { session } = await open({}, { files, config: { mcp_config_path: "mine.json" } });
    expect((await mcpOf(session.host).status()).servers.map(({ name }) => name)).toEqual(["mine"]);
  });
});
