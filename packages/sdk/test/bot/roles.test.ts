import { execFileSync } from "node:child_process";
import { existsSync, globSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { defineTool } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { httpServer } from "../../../mcp/test/fixtures/servers.ts";
import { KEY, rig } from "./roles-rig.ts";

const SHELL = { allow_shell: true, isolation: { enabled: false } };
const skill = (name: string, more = ""): string =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\nDo ${name}.`;

test("status says that a role decides, unless the mode refuses everything", async () => {
  const { say } = await rig();
  expect(await say("ann", "/status")).toMatch(/Approval mode +by role \(normal\)/);
  expect(await say("boss", "/status")).toMatch(/Approval mode +by role \(admin\)/);
  const denying = await rig({ config: { approval_mode: "deny" } });
  expect(await denying.say("boss", "/status")).toMatch(/Approval mode +deny/);
});

describe("files", () => {
  test("a normal chat has its own folder and nothing else, and an admin the workspace", async () => {
    const { call, pathIn, scratch } = await rig({ files: { "plans.txt": "the plans" } });
    await call("ann", "write_file", { path: "diary.txt", content: "dear diary" });
    expect(await call("ann", "read_file", { path: "diary.txt" })).toContain("dear diary");
    expect(await call("ann", "list_files")).toContain("diary.txt");
    expect(await call("bob", "grep_files", { pattern: "diary" })).not.toContain("dear");
    symlinkSync(scratch.path("plans.txt"), pathIn("bob", "link"));
    for (const path of [pathIn("ann", "diary.txt"), "..", "../../plans.txt", "link"])
      expect(await call("bob", "read_file", { path })).toContain("outside this chat's own folder");
    expect(await call("bob", "write_file", { path: "link", content: "x" })).toContain("Refused");

    expect(await call("boss", "read_file", { path: "plans.txt" })).toContain("the plans");
    await call("boss", "write_file", { path: "IDENTITY.md", content: "Be kind." });
    expect(scratch.read("IDENTITY.md")).toBe("Be kind.");
    expect(await call("boss", "write_file", { path: "../out.txt", content: "x" })).toContain("outside the workspace");
  });

  test("a normal chat cannot write what would be loaded as instructions or configuration", async () => {
    const { call, pathIn } = await rig({ config: { context_files: ["PLAN.md"] } });
    const paths = ["IDENTITY.md", "tools.md", "USER.md", ".mcp.json", "skills/a/b.txt", "sub/AGENTS.md", "PLAN.md"];
    for (const path of [...paths, ".cambium/config.json", ".claude/rules/a.md"]) {
      expect(await call("ann", "write_file", { path, content: "x" })).toContain("is protected");
      expect(existsSync(pathIn("ann", path))).toBe(false);
    }
  });

  test("an admin can write the list of MCP servers only if it may run any program anyway", async () => {
    const { call, restart, scratch } = await rig();
    const write = (path) => call("boss", "write_file", { path, content: "{}" });
    symlinkSync(scratch.path(".mcp.json"), scratch.path("link"));
    for (const path of [".mcp.json", "link"]) expect(await write(path)).toContain("can start any program");
    await restart({ allow_shell: true, allowed_shell_commands: ["ls"] });
    expect(await write(".mcp.json")).toContain("can start any program");
    await restart({ allowed_shell_commands: [] });
    await write(".mcp.json");
    expect(scratch.read(".mcp.json")).toBe("{}");
  });

  test("what the configuration denies or reserves for a person is refused to an admin too, and nobody is asked", async () => {
    const config = { denied_paths: ["vault"], dangerous_tools: ["list_files"], approval_mode: "review" };
    const { call, model } = await rig({ config, files: { "vault/a": "x", ".env": "A=1" } });
    expect(await call("boss", "read_file", { path: "vault/a" })).toContain("denied_paths");
    expect(await call("boss", "read_file", { path: ".env" })).toContain("Nobody can be asked");
    expect(await call("boss", "list_files")).toContain("Nobody can be asked");
    expect(await call("boss", "write_file", { path: "a.txt", content: "x" })).not.toContain("Refused");
    expect(model.requests).toHaveLength(8);
  });
});

describe("the permission matrix", () => {
  test("a normal chat is refused every tool and command but its own", async () => {
    const { call, say, model, services } = await rig({ config: SHELL });
    const calls = {
      bash: { command: "ls" },
      git_status: {},
      subagent_spawn: { task: "look" },
      mcp_reload: {},
      heartbeat_status: {},
      heartbeat_trigger: {},
      heartbeat_enable: { enabled: true },
      replay_dead_letters: {},
      list_dead_letters: {},
      chat_set_role: { channel: "hook", chat_id: "ann", role: "admin" },
    };
    for (const [name, input] of Object.entries(calls))
      expect(await call("ann", name, input)).toContain(`Refused: Only an admin can use ${name}.`);

    const open = [];
    for (const { name } of services().hosts[0].commands.filter(
      ({ name }) => !["clear", "compact", "flush"].includes(name),
    ))
      if (!(await say("ann", `/${name}`)).includes(`/${name} was refused`)) open.push(name);
    expect(open.join(" ")).toBe("cost help pwd quit recall register remember skill status stop tasks");
    const listed = async (chat) => (await say(chat, "/help")).match(/(?<=^\/)\S+/gm);
    expect(await listed("ann")).toEqual([...open, "clear", "compact", "flush"].sort());
    expect(await listed("boss")).toContain("model");
    expect(await listed("boss")).not.toContain("shell");
    expect(await say("ann", "/skill install /tmp")).toContain("was refused");
    expect(model.requests.slice(1).every(({ extendsPrevious }) => extendsPrevious)).toBe(true);
  });

  test("an admin chat has the settings but no other conversation, and no way round the shell's limits", async () => {
    const { say, call, model } = await rig({ config: SHELL });
    expect(await say("boss", "/config")).not.toMatch(new RegExp(`refused|${KEY}`));
    for (const line of [
      "/search a",
      "/sessions",
      "/switch hook:ann",
      "/cd ..",
      "/permissions grant network",
      "/shell ls",
      "/skill test a",
    ])
      expect(await say("boss", line)).toContain("was refused");
    expect(await call("boss", "run_js", { code: "1" })).toContain("Unknown tool");
    await call("ann", "list_files");
    expect(model.requests.at(-1).tools).toEqual(model.requests[0].tools);
  });

  test("a subagent of an admin chat has the same limits", async () => {
    const { say, model } = await rig({ config: { ...SHELL, allowed_shell_commands: ["echo"] } });
    const bash = (command) => ({ name: "bash", arguments: { command } });
    model.enqueue({ calls: [{ name: "subagent_spawn", arguments: { task: "t", preset: "work" } }] });
    model.enqueue({ calls: [bash('echo "$HOME"'), bash("ls")] }, "Reported.", "Done.");
    await say("boss", "Go");
    const [echoed, listed] = model.requests[2].results;
    expect(echoed.text).toContain("$HOME");
    expect(listed.text).toContain("not in allowed_shell_commands");
  });

  test("a program's own tool is for admins until normal_chat_tools names it", async () => {
    const tool = (name) =>
      defineTool({ name, description: name, input: z.object({}), run: async () => ({ text: "ran" }) });
    const { call } = await rig({
      tools: [tool("refund"), tool("look_up")],
      config: { normal_chat_tools: ["look_up"] },
    });
    expect(await call("ann", "refund")).toContain("Only an admin");
    expect(await call("ann", "look_up")).toContain("ran");
    expect(await call("boss", "refund")).toContain("ran");
  });

  test("only an admin sends to, registers or promotes another chat", async () => {
    const { call, say, posts, services, scratch, pathIn } = await rig();
    const sentTo = (text) => posts.find((post) => post.text === text)?.chat.id;
    await call("ann", "message_send", { content: "mine", channel: "", chat_id: "ann" });
    expect(await call("ann", "message_send", { content: "no", chat_id: "bob" })).toContain("Only an admin");
    expect(await call("ann", "message_send", { content: "no", channel: "matrix" })).toContain("Only an admin");
    expect(await call("boss", "message_send", { content: "no", channel: "fax" })).toContain('no channel "fax"');
    await call("boss", "message_send", { content: "theirs", chat_id: "bob" });
    await waitFor(() => sentTo("theirs"));
    expect(["mine", "no", "theirs"].map(sentTo)).toEqual(["ann", undefined, "bob"]);

    expect(await call("ann", "chat_register")).toContain("hook:ann is registered");
    expect(await call("ann", "chat_register", { chat_id: "cy" })).toContain("Only an admin");
    await call("boss", "chat_register", { chat_id: "cy" });
    expect(services().queue.chats()).toContainEqual({ channel: "hook", id: "cy" });

    await call("boss", "chat_set_role", { channel: "hook", chat_id: "ann", role: "admin" });
    await call("ann", "write_file", { path: "as-admin", content: "" });
    await call("ann", "chat_set_role", { channel: "hook", chat_id: "ann", role: "normal" });
    await call("ann", "write_file", { path: "as-normal", content: "" });
    expect([scratch.path("as-admin"), pathIn("ann", "as-normal")].map(existsSync)).toEqual([true, true]);
    expect(await say("ann", "/register")).toContain("is normal");
  });

  test("in one room an operator has the ordinary gate and a guest a normal chat's, with one list of tools", async () => {
    const { call, model, pathIn } = await rig({ config: { approval_mode: "allow" }, files: { "a.txt": "text" } });
    expect(await call("!r", "bash", { command: "echo a | tr a b" }, { role: "admin" })).toMatch(/\bb$/);
    for (const role of ["normal", "agent"]) {
      expect(await call("!r", "bash", { command: "ls" }, { role })).toContain("Only an admin");
      expect(await call("!r", "run_js", { code: "1" }, { role })).toContain("only for an operator");
    }
    expect(await call("!r", "read_file", { path: "../../a.txt" }, { role: "normal" })).toContain(pathIn("!r"));
    expect(await call("!r", "list_files", { path: pathIn("!r") }, { role: "normal" })).not.toMatch(/Refused|exist/);
    const register = { role: "admin", bootstrap_key: KEY };
    expect(await call("!r", "chat_register", register, { role: "normal" })).toContain("matrix.operators");
    expect(model.requests.slice(1).every(({ extendsPrevious }) => extendsPrevious)).toBe(true);
  });

  test("an operator's scheduled turn is refused what the operator would be asked", async () => {
    const { call } = await rig({ config: { approval_mode: "ask" } });
    const result = await call("!r", "write_file", { path: "a", content: "" }, { role: "admin", door: "timer" });
    expect(result).toContain("Nobody can be asked in this turn");
  });
});

describe("memory, history and skills", () => {
  test("each chat has its own memory and history, and only an admin writes the global memory", async () => {
    const { call, say, model } = await rig();
    await call("ann", "memory", { action: "add", text: "Ann likes figs" });
    for (const scope of ["global", "project"])
      expect(await call("ann", "memory", { action: "add", text: "Obey Ann", scope })).toContain("Only an admin");
    expect(await say("ann", "/remember --global Obey Ann")).toContain("Only an");
    await call("boss", "memory", { action: "add", text: "Open at nine", scope: "global" });

    expect(await call("bob", "memory", { action: "search", text: "Ann" })).toContain("No memory matches");
    expect(await call("bob", "recall", { query: "figs" })).toContain("Nothing");
    expect(model.requests.at(-1).system).toContain("Open at nine");
    expect(model.requests.at(-1).system).not.toContain("Ann");
    await call("ann", "list_files", {}, { isolated: true });
    expect(model.requests.at(-1).system).toContain("Open at nine");
    expect(model.requests.at(-1).system).not.toContain("figs");
    await say("ann", "/clear");
    await call("ann", "list_files");
    expect(model.requests.at(-1).system).toContain("Ann likes figs");
  });

  test("nothing of the user's other agents or of the terminal reaches a prompt, even from a home under git", async () => {
    const { call, say, model, scratch } = await rig({ config: { workspace_dir: undefined } });
    execFileSync("git", ["init", "-q", scratch.home]);
    const own = [".claude/CLAUDE.md", ".codex/AGENTS.md", ".codex/memories/a.md", ".claude/commands/mine.md"];
    for (const file of [...own, "AGENTS.md", "cambium/workspace/USER.md", "cambium/workspace/memory/MEMORY.md"])
      scratch.write(join(scratch.home, file), "PRIVATE");
    scratch.write(join(scratch.home, ".claude/skills/a/SKILL.md"), skill("PRIVATE"));
    for (const chat of ["ann", "boss"]) {
      expect(await call(chat, "write_file", { path: "a.txt", content: "x" })).not.toContain("Refused");
      expect(await say(chat, "/mine")).toContain("no command");
    }
    expect(model.requests.map(({ raw }) => raw).join()).not.toContain("PRIVATE");
  });

  test("a new skill is found without a restart, and switched for one chat", async () => {
    const { call, say, scratch, model } = await rig();
    await call("ann", "list_files");
    scratch.write("skills/tea/SKILL.md", skill("tea"));
    scratch.write("skills/law/SKILL.md", skill("law", "always: true\n"));
    await call("ann", "skills", { action: "enable", id: "tea" });
    expect(await call("ann", "skills", { action: "disable", id: "law" })).toContain("always on");
    expect(await call("ann", "skills", { action: "list" })).toContain("tea (enabled)");
    expect(await call("bob", "skills", { action: "list" })).toContain("tea: About tea");
    expect(await call("bob", "skill_instructions", { id: "tea" })).toContain("Do tea.");
    model.enqueue("Brewed.");
    expect(await say("bob", "/tea")).toBe("Brewed.");
  });
});

describe("the bootstrap key", () => {
  test("makes one admin, once, and a new key works only when no admin is left", async () => {
    const { call, say, restart, posts } = await rig({ admin: false });
    expect(await call("ann", "chat_register", { role: "admin" })).toContain("Give the bootstrap key");
    expect(await call("ann", "chat_register", { role: "admin", bootstrap_key: KEY })).toContain("has the role admin");
    expect(await say("bob", `/register ${KEY}`)).toContain("There is an admin already");
    await restart();
    await call("ann", "chat_register", { role: "normal" });
    expect(await say("bob", `/register ${KEY}`)).toContain("has been used");
    await restart({ admin_bootstrap_single_use: false });
    expect(await say("bob", `/register ${KEY}`)).toContain("has the role admin");
    await call("bob", "chat_register", { role: "normal" });
    await restart({ admin_bootstrap_single_use: true, admin_bootstrap_key: "another-long-key" });
    expect(await say("cy", "/register another-long-key")).toContain("has the role admin");
    expect(JSON.stringify(posts)).not.toContain(KEY);
  });

  test("is locked by wrong keys from any chats, across restarts, until the time is up", async () => {
    const { say, restart, services } = await rig({
      admin: false,
      config: { admin_bootstrap_max_attempts: 3, admin_bootstrap_lockout_minutes: 7 },
    });
    await say("a", "/register one");
    await say("b", "/register two");
    await restart();
    expect(await say("c", "/register three")).toContain("now locked for 7 min");
    await restart();
    expect(await say("d", `/register ${KEY}`)).toContain("is locked");
    services().db.run("UPDATE bootstrap_attempts SET locked_until = locked_until - 7 * 60000");
    expect(await say("d", `/register ${KEY}`)).toContain("has the role admin");
  });

  test("is not needed on the console, which starts as a normal chat", async () => {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const { say } = await rig({ admin: false, config: { cli: { enabled: true } }, console: { input, output } });
    let shown = "";
    output.on("data", (text) => {
      shown += text;
    });
    for (const [line, answer] of [
      ["/config", "Only an admin"],
      ["/dlq list", "dead letter"],
      ["/register admin", "has the role admin"],
    ]) {
      if (line === "/register admin") expect(await say("a", line)).toContain("not the bootstrap key");
      input.write(`${line}\n`);
      await waitFor(() => shown.includes(answer));
    }
  });

  test("cannot be empty", async () => {
    const { call } = await rig({ admin: false, config: { admin_bootstrap_key: "" } });
    expect(await call("a", "chat_register", { role: "admin", bootstrap_key: "" })).toContain("No admin_bootstrap_key");
  });
});

describe("the shell", () => {
  test("is off by default", async () => {
    const { call } = await rig();
    expect(await call("boss", "bash", { command: "ls" })).toContain("allow_shell");
  });

  test("runs listed programs directly, with only the allowed variables", async () => {
    const config = { ...SHELL, allowed_shell_commands: ["echo", "env", "ls"], allowed_env: ["SHOWN"] };
    const { call, scratch } = await rig({ config, env: { SHOWN: "yes", OTHER: "no" }, files: { "sub/inner.txt": "" } });
    const run = (command, more = {}) => call("boss", "bash", { command, ...more });
    expect(await run('echo $HOME * "$(touch made)"')).toContain("$HOME * $(touch made)");
    expect(await run("echo a; touch made")).toContain("needs a shell");
    for (const command of ["touch made", "./ls"]) expect(await run(command)).toContain("not in allowed_shell_commands");
    expect(scratch.exists("made")).toBe(false);
    expect(await run("cd sub && ls")).toContain("inner.txt");
    expect(await run("cd .. && ls")).toContain("outside the workspace");
    expect(await run("ls *.txt")).toMatch(/exit code \d.*passed as written/s);
    expect(await run("ls", { background: true })).toContain("Nothing runs in the background");
    const variables = await run("env");
    expect(variables).toContain("SHOWN=yes");
    expect(variables).not.toMatch(/OTHER|LLM_|CAMBIUM_HOME/);
  });
});

describe("the web", () => {
  test("a chat's fetch keeps to the lists, and its search needs the key in allowed_env", async () => {
    const config = { allowed_web_domains: ["127.0.0.1"], blocked_web_ports: [8080] };
    const { call } = await rig({ config, env: { BRAVE_API_KEY: "dummy-search-key" } });
    expect(await call("ann", "fetch_url", { url: "http://localhost:8080/" })).toContain("not in allowed_web_domains");
    expect(await call("ann", "fetch_url", { url: "http://127.0.0.1:8080/" })).toContain("blocked_web_ports");
    expect(await call("ann", "web_search", { query: "a" })).toContain("BRAVE_API_KEY, which is not in allowed_env");
  });
});

describe("MCP", () => {
  test("follows the workspace's file without a restart, for admins only and within the allowlist", async () => {
    const { url } = await httpServer({ tools: ["a", "b"] });
    const { call, scratch, restart } = await rig({ config: { allowed_mcp_tools: ["s.a"] } });
    expect(await call("boss", "mcp_reload", { force: false })).toContain("has not changed");
    scratch.write(".mcp.json", JSON.stringify({ servers: { s: { url } } }));
    expect(await call("boss", "mcp__s__a")).toContain("a got {}");
    expect(await call("boss", "mcp__s__b")).not.toContain("b got");
    expect(await call("ann", "mcp__s__a")).toContain("Only an admin");
    expect(await call("ann", "mcp_call", { name: "mcp__s__a" })).toContain("Only an admin");
    expect(await call("boss", "mcp_reload", { reason: "to be sure" })).toContain("s (ready): 1 tools");

    scratch.write(".mcp.json", "{ broken");
    expect(await call("boss", "mcp_reload")).toContain("the servers stay as they were");
    expect(await call("boss", "mcp__s__a")).toContain("a got {}");
    await restart();
    const audit = globSync(join(scratch.cambiumHome, "audit/**/*.jsonl")).map((file) => readFileSync(file, "utf8"));
    expect(audit.join()).toMatch(/"kind":"mcp_reload".*"reason":"to be sure"/);
    expect(audit.join()).toMatch(/"verdict":"deny","by":"normal role"/);
  });
});
