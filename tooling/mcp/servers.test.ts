import { expect, test } from "vitest";
import { ALLOW, stage } from "../../apps/cli/test/start.ts";
import { callOf, mcpToolsOf, throughPair } from "../../packages/mcp/test/fixtures/servers.ts";
import { official } from "./install.ts";

const mcp_servers = {
  everything: { command: "node", args: [official("server-everything"), "stdio"] },
  files: { command: "node", args: [official("server-filesystem"), "."] },
};

test.each(["anthropic", "responses", "chat", "ollama"])("the reference servers work on the %s wire", async (wire) => {
  const steps = [
    [callOf("mcp_find", { query: "add two numbers", server: "everything" }), "mcp__everything__get-sum"],
    [throughPair("mcp__everything__get-sum", { a: 2, b: 40 }), "is 42"],
    [callOf("mcp__everything__get-sum", { a: "two" }), "Invalid"],
    [callOf("mcp__everything__get-tiny-image"), "[image 1]"],
    [callOf("mcp__everything__get-structured-content", { location: "Chicago" }), "temperature"],
    [callOf("mcp__everything__get-resource-links", { count: 1 }), "<demo://"],
    [callOf("mcp__everything__trigger-long-running-operation", { duration: 0.2, steps: 2 }), "completed"],
    [callOf("mcp__files__edit_file", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] }), "a + b"],
    [callOf("bash", { command: "node sum.test.js" }), "1 test passed"],
  ];
  const script = [...steps.map(([step]) => step), "Done."];
  const { server, run } = await stage(script, { wire, config: { mcp_servers, mcp_wait_ms: 60_000 } });
  const { code, stderr } = await run(["-p", "Go", ...ALLOW]);

  expect([code, server.refusals], stderr).toEqual([0, []]);
  expect(mcpToolsOf(server.requests[0])).toEqual(
    expect.arrayContaining(["mcp__everything__echo", "mcp__files__read_text_file"]),
  );
  for (const [index, [, expected]] of steps.entries()) expect(server.requests[index + 1].lastText).toContain(expected);
});

// The reference server would listen on every interface, and does not say which free port it got.
const ON_LOOPBACK = `import { Server } from "node:http";
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log("port " + this.address().port + "."));
};`;

test.each([
  ["streamableHttp", "http", "mcp"],
  ["sse", "sse", "sse"],
])("the reference server works over %s", async (mode, type, path) => {
  const { server, scratch, run } = await stage([callOf("mcp__s__get-sum", { a: 2, b: 40 }), "Done."]);
  scratch.write("loopback.mjs", ON_LOOPBACK);
  const remote = scratch.start(official("server-everything"), [mode], {
    env: { NODE_OPTIONS: "--import ./loopback.mjs" },
  });
  await remote.waitForOutput(/port \d+\./);
  const url = `http://127.0.0.1:${/port (\d+)\./.exec(remote.stdout)[1]}/${path}`;
  scratch.configure({ mcp_servers: { s: { type, url } } });
  await run(["-p", "Go", ...ALLOW]);
  expect(server.requests[1].lastText).toContain("is 42");
});
