import { SAMPLE_FIX, waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import {
  Client,
  StdioClientTransport,
  StreamableHTTPClientTransport,
} from "../../../packages/mcp/test/fixtures/client.ts";
import { isRunning, PNG, stdioServer } from "../../../packages/mcp/test/fixtures/servers.ts";
import { ALLOW, PROGRAM, stage } from "./start.ts";

async function connect(transport, mode = "legacy") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = async (name, input, options) => {
    const { isError, content } = await client.callTool({ name, arguments: input }, options);
    return { isError, content, text: content.map(({ text }) => text).join("\n") };
  };
  return { client, call };
}

/** Started in the home, with no model and no key. */
function overStdio(scratch, args) {
  const all = [PROGRAM, "serve", "--cwd", scratch.project, ...args];
  return connect(
    new StdioClientTransport({ command: process.execPath, args: all, cwd: scratch.home, env: scratch.env() }),
  );
}

test("the official client fixes a failing test over stdio, within the cap and in one workspace", async () => {
  const { scratch, run } = await stage([], { config: { mcp_servers: { s: stdioServer({ log: "started" }) } } });
  const { client, call } = await overStdio(scratch, ALLOW);
  const results = [];
  for (const step of SAMPLE_FIX) results.push(await call(step.name, step.arguments));
  expect(results.at(-1)).toMatchObject({ isError: false, text: expect.stringContaining("1 test passed") });

  const [, sum] = await Promise.all([
    call("run_js", { code: "const kept = 41" }),
    call("run_js", { code: "kept + 1" }),
  ]);
  expect(sum.text).toContain("42");
  const long = await call("bash", { command: "seq 5000" });
  expect(long.text).not.toContain("\n2500\n");
  expect((await call("recall", { id: /"id":"(r\d+)"/.exec(long.text)[1], offset: 2500, limit: 1 })).text).toContain(
    "2500",
  );
  scratch.write("dot.png", Buffer.from(PNG, "base64"));
  expect((await call("read_file", { path: "dot.png" })).content).toContainEqual({
    type: "image",
    mimeType: "image/png",
    data: PNG,
  });
  expect(await call("read_file", {})).toMatchObject({
    isError: true,
    text: expect.stringContaining("Invalid arguments"),
  });

  const stop = new AbortController();
  const sleeping = call("bash", { command: "echo $$ > pid; exec sleep 600" }, { signal: stop.signal }).catch(() => {});
  await waitFor(() => scratch.exists("pid") && scratch.read("pid") !== "");
  stop.abort();
  await sleeping;
  expect((await call("run_js", { code: "kept" })).text).toContain("41");
  await waitFor(() => !isRunning(Number(scratch.read("pid"))));

  await client.close();
  expect(scratch.exists("started")).toBe(false);
  expect((await run(["--resume", "-p", "Go"])).stderr).toContain("no session to resume");
});

test("--tools and the user's policy and hooks hold", async () => {
  const hooks = {
    before_tool: [{ command: 'case "$HOOK_FILE" in *.gen) echo Generated; exit 1;; esac' }],
    after_tool: [{ tools: ["read_file"], command: "echo Checked" }],
  };
  const { scratch } = await stage([], { config: { hooks, permissions: { "write_file(locked/**)": "deny" } } });
  const { client, call } = await overStdio(scratch, ["--tools", "file"]);
  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
    "grep_files",
    "list_files",
    "read_file",
    "recall",
    "replace_in_file",
    "write_file",
  ]);
  await expect(call("bash", { command: "true" })).rejects.toThrow("Unknown tool");
  const write = async (path) => (await call("write_file", { path, content: "x" })).isError;
  expect([await write("a"), await write("locked/a"), await write("~/a")]).toEqual([false, true, true]);
  expect((await call("write_file", { path: "a.gen", content: "x" })).text).toContain("Generated");
  expect((await call("read_file", { path: "a" })).text).toContain("Checked");
  expect(["locked/a", "a.gen"].filter(scratch.exists)).toEqual([]);
});

test("--port needs its token and a local origin, and its clients of either era share the workspace", async () => {
  const { start } = await stage([]);
  const running = start(["serve", "--port", "0", ...ALLOW]);
  await running.waitForOutput(/Token: \S+\n/);
  const [, url, token] = /at (\S+)\nToken: (\S+)/.exec(running.stderr);
  const headers = { authorization: `Bearer ${token}` };
  const status = async (given) => (await fetch(url, { method: "POST", headers: given, body: "{}" })).status;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect([await status({}), await status({ authorization: "Bearer wrong" })]).toEqual([401, 401]);
  expect(await status({ ...headers, origin: "https://example.org" })).toBe(403);

  const over = (mode) => connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), mode);
  await (await over("legacy")).call("run_js", { code: "const shared = 'hello'" });
  expect((await (await over("auto")).call("run_js", { code: "shared" })).text).toContain("hello");
  running.kill("SIGTERM");
  expect((await running.exited).code).toBe(0);
});

test.each([
  [["--port", "many"], "--port must be a number"],
  [["--cwd", "missing"], "is not a directory"],
  [["--tools", "chat"], "no tool to serve"],
])("serve %j is refused with its cause", async (args, cause) => {
  const { run } = await stage([]);
  expect(await run(["serve", ...args])).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});

test("serve_token is the token, and is not printed", async () => {
  const { start, scratch } = await stage([]);
  const token = "a-token-of-my-own-choice";
  scratch.configure({ serve_token: token });
  const running = start(["serve", "--port", "0", ...ALLOW]);
  await running.waitForOutput(/at http\S+\n/);
  const [, url] = /at (http\S+)\n/.exec(running.stderr);
  const client = await fetch(url, { method: "POST", headers: { authorization: `Bearer ${token}` }, body: "{}" });
  const stranger = await fetch(url, { method: "POST", body: "{}" });
  expect([client.status === 401, stranger.status]).toEqual([false, 401]);
  expect(running.stderr).not.toContain(token);
});
