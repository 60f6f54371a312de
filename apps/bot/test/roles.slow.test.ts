import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { hasBubblewrap } from "@cambium/testkit";
import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const KEY = "open-sesame-0123456789";

/** A message is the JSON of the call to make, and its answer is the call's result. */
const script = ({ messages, lastText }) =>
  messages.at(-1).role === "tool" ? lastText : { calls: [JSON.parse(messages.at(-1).text)] };

test.each(hasBubblewrap() ? [true, false] : [false])(
  "the built bot runs isolated tools for an admin, with a sandbox: %s",
  async (sandbox) => {
    const env = {
      CAMBIUM_ADMIN_BOOTSTRAP_KEY: KEY,
      CAMBIUM_ALLOW_SHELL: "true",
      CAMBIUM_ALLOWED_SHELL_COMMANDS: "cat,ls",
      CAMBIUM_ISOLATION__TOOL_NAMES: "shell.exec,web.fetch,fs.write",
    };
    await using staged = await stage(script, { env, config: { allowed_private_hosts: ["127.0.0.1"] } });
    const { scratch } = staged;
    symlinkSync("/bin/cat", join(scratch.home, "cat"));
    const bot = await staged.start({ env: sandbox ? {} : { PATH: scratch.home } });
    const call = (name, input) => bot.ask("boss", JSON.stringify({ name, arguments: input }));

    expect(await call("bash", { command: "ls" })).toContain("Only an admin");
    expect(await call("chat_register", { role: "admin", bootstrap_key: KEY })).toContain("has the role admin");
    await call("write_file", { path: "a.txt", content: "written by a worker" });
    expect(await call("bash", { command: "cat a.txt" })).toContain("written by a worker");
    expect(await call("fetch_url", { url: `${bot.operations}/health/live` })).toContain("200");
    scratch.write("notes.txt", "my notes");
    expect((await call("bash", { command: `cat ${scratch.path("notes.txt")}` })).includes("my notes")).toBe(!sandbox);
    expect(await call("bash", { command: `cat ${scratch.cambiumHome}/cambium.db` })).toContain("Refused");

    const status = JSON.stringify(await bot.status());
    expect(status).toContain('"openCircuits":[]');
    bot.kill("SIGTERM");
    await bot.exited;
    expect(status + bot.stderr).not.toContain(KEY);
  },
  120_000,
);

test("preflight checks the workspace's list of MCP servers", async () => {
  await using staged = await stage();
  staged.scratch.write(join(staged.scratch.cambiumHome, "workspaces/bot/.mcp.json"), "{ broken");
  const { code, stdout, stderr } = await staged.run(["preflight"]);
  expect(stdout + stderr).toContain(".mcp.json");
  expect(code).not.toBe(0);
});
