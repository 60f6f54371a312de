import * as fs from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { stage } from "./stage.ts";

const write = (path, content) => ({ calls: [{ name: "write_file", arguments: { path, content } }] });
const HANG = { text: "Never sent.", fault: { type: "hang" } };

test("a backup taken in the middle of a turn goes on in an empty home, with its token, history and files", async () => {
  const script = [write("note.txt", "kept"), "Noted.", HANG, write("later.txt", "new"), "Finished."];
  await using staged = await stage(script, { config: { webhook: { auth_token: "" }, workspace_dir: "../work" } });
  const { scratch, server, run } = staged;
  scratch.write(join(scratch.cambiumHome, "secrets/webhook_token"), "\uFEFFa-token-from-a-file\r\n");
  scratch.write(join(scratch.home, "work/memory/MEMORY.md"), "The door code is violet.");
  const old = await staged.start({ token: "a-token-from-a-file" });
  await old.ask("a", "Write a note", { id: "m1" });
  await old.post({ chatId: "a", content: "And then?", id: "m2" });
  await server.waitForRequest(3);

  const folder = join(scratch.root, "saved");
  expect(await run(["db", "backup", folder])).toMatchObject({ code: 0, stdout: `${folder}\n` });
  expect(await run(["db", "restore", folder, "--force"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Another bot is running"),
  });
  await old.kill();
  fs.rmSync(scratch.home, { recursive: true });

  const env = { CAMBIUM_HOME: join(scratch.root, "new/cambium") };
  expect(await run(["db", "restore", folder], { env })).toMatchObject({ code: 0 });
  const bot = await staged.start({ env, token: "a-token-from-a-file" });
  expect(await bot.replyTo("a", "m2")).toBe("Finished.");
  expect((await bot.replies("a")).map(({ content }) => content)).toEqual(["Noted.", "Finished."]);
  expect(server.requests.at(-1).text).toContain("Write a note");
  const work = join(scratch.root, "new/work");
  expect(fs.readFileSync(join(work, "memory/MEMORY.md"), "utf8")).toContain("violet");
  expect(fs.globSync("chats/*/*.txt", { cwd: work })).toHaveLength(2);
  expect(fs.existsSync(join(scratch.home, "work"))).toBe(false);

  await bot.kill("SIGTERM");
  const again = await run(["db", "restore", folder], { env });
  expect([again.code, again.stderr]).toEqual([1, expect.stringContaining("--force")]);
  expect((await run(["db", "restore", "--from", folder, "--force"], { env })).stdout).toContain("backups/replaced-");
});

test("a failed migration names its copy, which db restore takes", async () => {
  await using staged = await stage([], { config: { webhook: { enabled: false } } });
  const { run, scratch } = staged;
  await run([]);
  const db = new DatabaseSync(join(scratch.cambiumHome, "bot.db"));
  // The last migration now meets the tables that it has made already.
  db.exec(`PRAGMA user_version = ${db.prepare("PRAGMA user_version").get().user_version - 1}`);
  db.close();

  expect((await run(["preflight"])).stdout).toContain("The next start backs it up");
  const failed = await run([]);
  const [copy] = /\S+\.bak/.exec(failed.stderr);
  expect([failed.code, (await run(["db", "restore", copy])).code]).toEqual([1, 1]);
  expect((await run(["db", "restore", copy, "--force"])).stdout).toMatch(/^Restored \S+bot\.db\n/);
});

test("dlq lists a dead letter and replays it into the running bot", async () => {
  await using staged = await stage([{ fault: { type: "status", status: 400, message: "No." } }, "Yes."]);
  const bot = await staged.start();
  await bot.ask("a", "Hello");
  const { events } = await staged.run(["dlq", "list", "--output", "json"]);
  expect(events).toMatchObject([{ chat: "webhook:a", excerpt: "Hello" }]);
  expect((await staged.run(["dlq", "replay", events[0].id])).code).toBe(0);
  await waitFor(async () => (await bot.replies("a")).at(-1).content === "Yes.");
  expect((await staged.run(["dlq", "replay", events[0].id])).code).toBe(1);
});

test("preflight passes a good set-up, and names a bad MCP file, a taken port and a damaged database", async () => {
  await using staged = await stage();
  const { run, scratch, server } = staged;
  expect((await run(["preflight"])).code).toBe(0);
  expect(fs.readdirSync(scratch.cambiumHome)).toEqual(["config.json"]);

  scratch.write("mcp.json", "{");
  scratch.write(join(scratch.cambiumHome, "bot.db"), "x".repeat(5000));
  const env = { CAMBIUM_WEBHOOK__PORT: new URL(server.url).port };
  const { code, events } = await run(["preflight", "--mcp-config", "mcp.json", "--output", "json"], { env });
  expect(code).toBe(1);
  expect(events.filter(({ status }) => status === "fail").map(({ name }) => name)).toEqual([
    "database",
    "ports",
    "mcp",
  ]);
});

test("preflight checks the rooms' model when the bot has no other", async () => {
  await using staged = await stage();
  const matrix = { server: staged.server.url, provider: "debug", model: "echo" };
  staged.scratch.configure({ matrix });
  const { events } = await staged.run(["preflight", "--output", "json"], { server: undefined });
  expect(events.find(({ name }) => name === "provider")).toMatchObject({ status: "ok", text: "debug/echo." });
});

test("a second signal ends a drain at once", async () => {
  await using staged = await stage([HANG]);
  const bot = await staged.start();
  await bot.post({ chatId: "a", content: "Hello" });
  await staged.server.waitForRequest(1);
  const signals = setInterval(() => bot.kill("SIGTERM"), 100);
  expect((await bot.exited.finally(() => clearInterval(signals))).code).toBe(130);
});

test("bad usage and bad configuration exit with 2", async () => {
  await using staged = await stage([], { config: { webhook: { port: "eighty" } } });
  for (const args of [["nope"], ["--nope"], ["db"], ["db", "backup", "--force"], []])
    expect(await staged.run(args)).toMatchObject({ code: 2, stdout: "" });
  expect((await staged.run(["--version"])).stdout).toMatch(/^cambium-bot \d/);
  expect((await staged.run(["--config", "none.json", "dlq", "--help"])).stdout).toContain("dlq replay");
});

test("without a model, or without its key, it says so and does not start", async () => {
  await using staged = await stage();
  for (const [args, advice] of [
    [[], "No model is set up"],
    [["--provider", "anthropic"], "ANTHROPIC_API_KEY"],
  ]) {
    const { code, stderr } = await staged.run(args, { server: undefined });
    expect([code, stderr]).toEqual([2, expect.stringContaining(advice)]);
    expect(stderr).not.toContain("listening");
  }
});

test("a backup of one folder is restored to separate ones for configuration and data, and back", async () => {
  const config = { webhook: { enabled: false }, system_prompt: "./prompts/bot.md" };
  await using staged = await stage(() => "Fine.", { config });
  const { scratch, server, run } = staged;
  const own = {
    "prompts/bot.md": "Answer in verse.",
    "providers.json": '{"providers": []}',
    "commands/greet.md": "Wave.",
  };
  for (const [path, text] of Object.entries(own)) scratch.write(join(scratch.cambiumHome, path), text);
  await run([], { stdin: "Remember me\n" });
  const at = (path) => join(scratch.root, path);
  const apart = { CAMBIUM_HOME: "", XDG_CONFIG_HOME: at("config"), XDG_DATA_HOME: at("data") };
  const together = { CAMBIUM_HOME: at("both") };

  for (const [from, env, folder] of [
    [{}, apart, at("config/cambium")],
    [apart, together, at("both")],
  ]) {
    const backup = (await run(["db", "backup"], { env: from })).stdout.trim();
    expect(await run(["db", "restore", backup], { env })).toMatchObject({ code: 0 });
    for (const [path, text] of Object.entries(own)) expect(fs.readFileSync(join(folder, path), "utf8")).toBe(text);
    expect((await run([], { env, stdin: "Again\n" })).stdout).toBe("Fine.\n");
    expect(server.requests.at(-1).system).toContain("Answer in verse.");
    expect(server.requests.at(-1).text).toContain("Remember me");
  }
  expect(fs.existsSync(at("data/cambium/providers.json"))).toBe(false);
});
