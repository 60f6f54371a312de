import { startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import {
  callOf,
  httpServer,
  isRunning,
  mcpToolsOf,
  PNG,
  stdioServer,
  throughPair,
} from "../../../packages/mcp/test/fixtures/servers.ts";
import { ALLOW, stage } from "./start.ts";

const GO = ["-p", "Go", ...ALLOW];

test("a first run uses its server, a second lists the tools, and a resumed session keeps its prefix", async () => {
  const script = [
    callOf("mcp_find", { query: "echo" }),
    throughPair("mcp__s__echo", { a: 1 }),
    "Done.",
    "Again.",
    "New.",
  ];
  const { server, run } = await stage(script, { config: { mcp_servers: { s: stdioServer() } } });
  expect(await run([...GO, "--session", "k"])).toMatchObject({ code: 0, stdout: "Done.\n" });
  await run([...GO, "--session", "k"]);
  await run(GO);

  const [, found, called, resumed, fresh] = server.requests;
  expect(found.lastText).toContain("mcp__s__echo: Does echo.");
  expect(called.lastText).toContain('echo got {"a":1}');
  expect(resumed.extendsPrevious).toBe(true);
  expect(mcpToolsOf(fresh)).toContain("mcp__s__echo");
});

test.each(["anthropic", "responses", "chat"])("awkward names, schemas and images work on the %s wire", async (wire) => {
  const union = {
    type: "object",
    anyOf: [{ properties: { a: { type: "string" } } }, { properties: { b: { type: "number" } } }],
  };
  const tree = { type: "object", properties: { child: { $ref: "#" } } };
  const names = ["a.b", "a_b", `${"x".repeat(79)}1`, `${"x".repeat(79)}2`, "picture"];
  const schemas = { union, nested: { type: "object", properties: { union } }, tree, hopeless: { $ref: "#" } };
  const { url } = await httpServer({
    tools: [...names, ...Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema }))],
  });
  await using model = await startModelServer({
    dialects: wire === "chat" ? ["moonshot"] : [],
    script: [
      (request) => ({
        thinking: "All.",
        calls: mcpToolsOf(request)
          .slice(2)
          .map((name) => ({ name, arguments: {} })),
      }),
      "Done.",
    ],
  });
  const { run } = await stage([], { wire, config: { mcp_wait_ms: 30_000, mcp_servers: { s: { url } } } });
  const { stderr } = await run(GO, {
    server: model,
    env: wire === "chat" ? { LLM_PROVIDER: "moonshot", LLM_MODEL: "kimi-k2.5" } : {},
  });

  expect(model.refusals).toEqual([]);
  for (const name of [...names.slice(0, 4), "union", "nested", "tree"])
    expect(model.requests[1].lastText).toContain(`] ${name} got {}`);
  expect(model.requests[1].raw).toContain(PNG);
  expect(stderr).toContain("mcp__s__hopeless");
});

test.each([
  [".mcp.json", "mcpServers"],
  [".cambium/config.json", "mcp_servers"],
])("a server in %s starts only while that very command is trusted", async (file, key) => {
  const content = (log) => JSON.stringify({ [key]: { s: stdioServer({ log }, { env: { MODE: "fast" } }) } });
  const { server, scratch, run } = await stage(["No.", callOf("mcp__s__echo"), "Yes.", "No."], {
    files: { [file]: content("first") },
  });

  expect((await run(GO)).stderr).toMatch(/is not trusted.* It would start s \(.*node.*cambium trust/);
  expect([scratch.exists("first"), mcpToolsOf(server.requests[0])]).toEqual([false, []]);
  expect((await run(["trust"])).stdout).toMatch(
    /MCP server s: .*stdio-server\.js.*first.*\n +env: {"MODE":"fast"}\nTrusted/,
  );
  await run(GO);
  expect(server.requests[2].lastText).toContain("echo got");

  scratch.write(file, content("second"));
  expect((await run(GO)).stderr).toContain("is not trusted");
  expect(scratch.exists("second")).toBe(false);
});

test("without a rule, a run that can ask nobody refuses the call and names the rule", async () => {
  const remote = await httpServer();
  const { run } = await stage([throughPair("mcp__s__echo"), "Blocked."], {
    config: { mcp_servers: { s: { url: remote.url } } },
  });
  expect((await run(["-p", "Go"])).stderr).toContain('"mcp__s__echo": "allow"');
  expect(remote.seen).not.toContain("tools/call");
});

test("a server that ignores every polite request does not outlive a killed Cambium", async () => {
  const config = { mcp_servers: { s: stdioServer({ stubborn: true, tools: ["hang"], log: "log" }) } };
  const { scratch, start } = await stage([callOf("mcp__s__hang")], { config });
  const running = start(GO);
  await waitFor(() => scratch.exists("log") && scratch.read("log").includes("call hang"));
  running.kill("SIGKILL");
  const pid = Number(/start (\d+)/.exec(scratch.read("log"))[1]);
  await waitFor(() => !isRunning(pid));
  expect(scratch.read("log")).toContain("TERM");
});

test("doctor names each server's state, from a file saved as UTF-16 with comments", async () => {
  const { scratch, run } = await stage([]);
  const servers = { good: { url: (await httpServer()).url }, gone: { command: "no-such-program" } };
  scratch.write(".mcp.json", Buffer.from(`\ufeff// Ours\r\n${JSON.stringify({ servers })}\r\n`, "utf16le"));
  await run(["trust"]);
  const { stdout } = await run(["doctor"]);
  expect(stdout).toContain("good offers 1 tool.");
  expect(stdout).toContain("Could not start no-such-program: it is not installed");
});
