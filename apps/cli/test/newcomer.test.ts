import { expect, test } from "vitest";
import { callOf, httpServer, stdioServer, throughPair } from "../../../packages/mcp/test/fixtures/servers.ts";
import { ALLOW, stage } from "./start.ts";

const GO = ["-p", "Go", ...ALLOW];

test("the servers of Claude Code, Codex and Cursor work in the first run, within the limits set there", async () => {
  const remote = await httpServer({ tools: ["get", "drop"] });
  const { scratch, server, run } = await stage([
    { calls: ["everywhere", "here", "docs", "browser"].map((name) => callOf("mcp_find", { server: name }).calls[0]) },
    throughPair("mcp__docs__get"),
    "Done.",
  ]);
  const here = {
    hasTrustDialogAccepted: true,
    mcpServers: { here: stdioServer() },
    disabledMcpServers: ["off"],
  };
  const mcpServers = {
    everywhere: stdioServer(),
    off: stdioServer(),
    socket: { type: "ws", url: "ws://127.0.0.1:1" },
    self: { command: "cambium", args: ["serve"] },
  };
  const elsewhere = { mcpServers: { there: stdioServer() } };
  scratch.write(
    "../home/.claude.json",
    JSON.stringify({ mcpServers, projects: { [scratch.project]: here, elsewhere } }),
  );
  scratch.write(
    "../home/.codex/config.toml",
    `model = "x"\r\n[mcp_servers.docs]\r\nurl = "${remote.url}"\r\nbearer_token_env_var = "DOCS"\r\ndisabled_tools = ["drop"]\r\n`,
  );
  scratch.write(
    "../home/.cursor/mcp.json",
    `// Mine\n${JSON.stringify({ mcpServers: { browser: stdioServer({ log: "log" }) } })}`,
  );

  expect(await run(GO, { env: { DOCS: "dummy-token" } })).toMatchObject({ code: 0, stdout: "Done.\n" });
  const [first, found, called] = server.requests;
  expect(first.text).toContain("mcp_find: browser, docs, everywhere, here.");
  for (const name of ["everywhere__echo", "here__echo", "docs__get", "browser__echo"])
    expect(found.lastText).toContain(`mcp__${name}`);
  expect(called.text).not.toContain("mcp__docs__drop");
  expect(called.lastText).toContain("get got {}");
  expect(remote.headers.authorization).toBe("Bearer dummy-token");
  expect([scratch.exists("../home/log"), scratch.exists("log")]).toEqual([true, false]);
});

test("another agent's local server waits until the project is trusted, and its broken file stops nothing", async () => {
  const { scratch, run } = await stage(["Done."]);
  scratch.write("../home/.claude.json", JSON.stringify({ mcpServers: { s: stdioServer({ log: "log" }) } }));
  scratch.write("../home/.codex/config.toml", "token = dummy-token");
  expect((await run(GO)).stderr).toContain("(s) start only in a trusted project");
  expect(scratch.exists("log")).toBe(false);

  await run(["trust", "--yes"]);
  const { stdout } = await run(["-p", "/mcp"]);
  expect(stdout).toMatch(/^s: ready, 1 tool .*, from .*\.claude\.json\n.*config\.toml cannot be read/);
  expect(stdout).not.toContain("dummy-token");
});

test("a project's servers for Cursor start in its root, once it is trusted", async () => {
  const files = { ".cursor/mcp.json": JSON.stringify({ mcpServers: { s: stdioServer({ log: "log" }) } }) };
  const { scratch, run } = await stage([], { files });
  expect((await run(["trust"])).stdout).toContain("mcp.json wants to start");
  expect((await run(["-p", "/mcp"])).stdout).toContain("s: ready");
  expect(scratch.exists("log")).toBe(true);
});

test("other agents' commands, and skills, run by their names", async () => {
  const files = {
    ".claude/commands/fix.md": "Fix $ARGUMENTS now.",
    "../home/.codex/skills/ship/SKILL.md":
      "---\ndisable-model-invocation: true\n---\nShip $ARGUMENTS today. \x24{CLAUDE_SKILL_DIR}",
  };
  const { server, run } = await stage(["Fixed.", "Shipped."], { files });
  await run(["-p", "/fix sum.js"]);
  expect((await run(["-p", "/ship v$&2"])).stdout).toBe("Shipped.\n");
  expect(server.requests[0].lastText).toContain("Fix sum.js now.");
  expect(server.requests[1].lastText).toMatch(/Ship v\$&2 today\. \/\S+\/skills\/ship\n/);
});
