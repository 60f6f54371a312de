import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { exchange } from "@cambium/protocol";
import { createScratch, startModelServer } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { createSession, readSurroundings } from "../src/index.ts";
import { saveChoice, trustProject } from "../src/program.ts";

const KEY = "dummy-key-0123456789";
const write = (path, content = "x") => ({ calls: [{ name: "write_file", arguments: { path, content } }] });
const say = (much) => ({ calls: [{ name: "say", arguments: { much } }] });

async function setUp(script = [], project = {}) {
  const server = await startModelServer({ script });
  const scratch = createScratch(project);
  onTestFinished(() => Promise.all([scratch.remove(), server.close()]));
  const place = {
    cwd: scratch.project,
    home: scratch.cambiumHome,
    env: { PATH: process.env.PATH, HOME: scratch.home },
  };
  async function open(options = {}) {
    const model = { provider: "openai_compatible", model: "scripted", baseUrl: server.baseUrl("chat"), apiKey: KEY };
    const session = await createSession({ ...place, ...model, config: { approval_mode: "edits" }, ...options });
    onTestFinished(() => session.close());
    return session;
  }
  return { server, scratch, place, open };
}

test("/clear moves the key to an empty conversation with the same choices, and /switch returns", async () => {
  const { server, open } = await setUp(["one", "two", "three"]);
  const session = await open({ key: "k" });
  const events = Array.fromAsync(session.events());
  const first = session.id;
  await session.turn("first question");
  await session.command("/permissions mode deny");
  await session.command("/model other");
  await session.command("/new");
  await session.turn("second question");
  expect(server.requests[1].text).not.toContain("first question");
  expect((await session.command("/status")).data).toMatchObject({
    key: "k",
    model: "other",
    approval_mode: "deny",
    turns: 1,
  });

  const { choices } = await session.command("/switch");
  expect(choices).toEqual([{ label: expect.stringContaining("first question"), line: `/switch ${first}` }]);
  await session.command(`/switch ${first.slice(0, 8)}`);
  await session.turn("third question");
  expect(server.requests[2].text).toContain("first question");
  await session.close();
  expect((await events).flatMap((event) => (event.type === "message" ? [event.text] : []))).toEqual([
    "one",
    "two",
    "three",
  ]);
});

test("/switch refuses a session that is unknown or open elsewhere", async () => {
  const { open } = await setUp();
  const [session] = [await open(), await open({ key: "taken" })];
  expect(await session.command("/switch nowhere")).toMatchObject({
    status: "failed",
    text: expect.stringContaining("no session"),
  });
  expect((await session.command("/switch taken")).status).toBe("failed");
});

test("/dryrun switches one session, can be switched off again, and yields to a dry run asked for at start", async () => {
  const { scratch, open } = await setUp([write("a"), "ok", write("b"), "ok", write("c"), "ok"]);
  const session = await open({ key: "k" });
  await session.command("/dryrun");
  await session.turn("write");
  expect((await (await open()).command("/status")).data.dry_run).toBe(false);
  await session.command("/dryrun off");
  await session.turn("write");
  expect((await session.command("/session")).data).toMatchObject({ turns: 2, pending_edits: 1 });
  await session.close();
  await (await open({ key: "k", config: { approval_mode: "edits", dry_run: true } })).turn("write");
  expect(["a", "b", "c"].map(scratch.exists)).toEqual([false, true, false]);
});

test("/cd moves the gate's project along, and lasts when the session is resumed from the same place", async () => {
  const { scratch, open } = await setUp([write("in.txt"), write("../out.txt"), "ok"]);
  mkdirSync(scratch.path("my sub"));
  const session = await open({ key: "k" });
  expect((await session.command("/cd sum.js")).text).toContain("is not a directory");
  expect((await session.command("/cd .git")).text).toContain("protected");
  await session.command('/cd "my sub"');
  expect((await session.turn("write")).refused).toBe(1);
  expect(["my sub/in.txt", "out.txt"].map(scratch.exists)).toEqual([true, false]);
  await session.close();
  const resumed = await open({ key: "k" });
  expect((await resumed.command("/pwd")).text).toBe(scratch.path("my sub"));
  await resumed.command("/cd");
  expect((await resumed.command("/pwd")).text).toBe(scratch.project);
});

test("/cd neither skips another project's configuration nor carries trust out of this one", async () => {
  const files = {
    ".cambium/config.json": '{"denied_paths":["vault"]}',
    "vault/a": "",
    "inner/.cambium/config.json": "{}",
  };
  const { scratch, place, open } = await setUp([], { files });
  const { dirs, config } = await readSurroundings(place);
  trustProject(dirs, config.project);
  const session = await open();
  expect((await session.command("/cd inner")).text).toContain("a configuration of its own");
  expect((await session.command(`/cd ${scratch.home}`)).text).toContain("You trusted");
  expect((await session.command("/cd vault")).text).toContain("refused");
  expect((await session.command("/pwd")).text).toBe(scratch.project);
});

test("/config names each key's source and holds no credential, not even in the journal", async () => {
  const config = { max_turns: 7, base_url: "http://me:pw@127.0.0.1:1/v1?key=abc" };
  const { scratch, place, open } = await setUp([], {
    config,
    files: { ".cambium/config.json": '{"max_total_tokens": 3}' },
  });
  const session = await open({ apiKey: "short", env: { ...place.env, CAMBIUM_OUTPUT_RETRIES: "1" } });
  const { text, data } = await session.command("/config --all");
  const sources = Object.fromEntries(data.map(({ key, source }) => [key, source]));
  expect(sources).toMatchObject({
    max_turns: join(scratch.cambiumHome, "config.json"),
    max_total_tokens: scratch.path(".cambium/config.json"),
    output_retries: "the environment",
    dry_run: null,
  });
  expect(text).toContain('api_key: "[masked]"');
  expect(text + JSON.stringify(data.map(({ value }) => value))).not.toMatch(/"short"|me:pw|key=abc/);
  expect((await session.command("/config max_turn")).text).toContain("Did you mean max_turns?");
});

test("/last gives an output whole, by its place or its id, and /outputs offers each", async () => {
  const long = Array.from({ length: 300 }, (_, line) => `line ${line}`).join("\n");
  const { server, open } = await setUp([say(true), say(false), "ok"]);
  const run = async ({ much }) => ({ text: much ? long : "short" });
  const session = await open({
    tools: [{ name: "say", description: "Say.", input: z.object({ much: z.boolean() }), effects: () => [], run }],
  });
  expect((await session.command("/last")).text).toBe("No tool has run yet.");
  await session.turn("read");
  expect(server.requests[1].text).not.toContain("line 150");
  expect((await session.command("/last")).text).toBe("short");
  expect((await session.command("/last 2")).text).toBe(long);
  const { choices } = await session.command("/outputs");
  expect((await session.command(choices[1].line)).text).toBe(long);
  for (const wrong of ["3", "0", "r9", "x"]) expect((await session.command(`/last ${wrong}`)).status).toBe("failed");
});

test("/review sends the readable changes as the sender's turn, and asks nothing when there are none", async () => {
  const { server, scratch, open } = await setUp(["Looks right."], { files: { ".env": "A=1\n" } });
  const session = await open();
  expect((await session.command("/review")).text).toContain("no changes");
  expect((await session.command("/review --output=x")).text).toContain("Usage");
  scratch.write("sum.js", "changed ``` here\n");
  scratch.write(".env", "A=private\n");
  expect(await session.command("/review HEAD -- naming")).toMatchObject({ status: "done", text: "Looks right." });
  expect(server.requests).toHaveLength(1);
  expect(server.requests[0].lastText).toMatch(/Look most at: naming[\s\S]*````diff[\s\S]*\+changed/);
  expect(server.requests[0].text).not.toContain("private");
});

test("a command's turn has its sender's authority, and only an operator may look beyond the session", async () => {
  const { open } = await setUp(["ok"], { files: { ".cambium/commands/hi.md": "Hello" } });
  const { port } = await open();
  const origin = { door: "matrix", sender: "guest", role: "normal" };
  const type = (line) => exchange(port, port.cursor, { type: "command", line, key: line, origin });
  expect((await type("/hi")).type).toBe("turn_end");
  expect(await Array.fromAsync(port.context.history(["turn_start"]))).toMatchObject([{ origin }]);
  for (const line of ["/config", "/sessions", "/switch", "/cd ..", "/dryrun", "/doctor"])
    expect((await type(line)).text).toContain("was refused");
});

test("an embedded session reads no command files", async () => {
  const { open } = await setUp([], { files: { ".cambium/commands/hi.md": "Hello" } });
  expect((await (await open({ home: undefined })).command("/hi")).status).toBe("failed");
});

test("events are masked across deltas, while the turn's result and the history are not", async () => {
  const { open } = await setUp([`The key is ${KEY}.`]);
  const session = await open();
  const following = Array.fromAsync(session.events());
  expect((await session.turn("say it")).text).toContain(KEY);
  expect((await session.history())[1].text).toContain(KEY);
  await session.close();
  const events = await following;
  expect(events.flatMap((event) => (event.type === "delta" ? [event.text] : [])).join("")).toBe("The key is [masked].");
  expect(JSON.stringify(events)).not.toContain(KEY);
});

test("a saved choice says what overrides it, and never hands the file's key to another provider", async () => {
  const { place } = await setUp([], { config: { provider: "anthropic", api_key: KEY } });
  const surroundings = await readSurroundings({ ...place, env: { LLM_MODEL: "forced" } });
  const { file, overridden } = await saveChoice(surroundings, { provider: "anthropic", model: "chosen" });
  expect(overridden).toEqual(["model"]);
  await expect(saveChoice(surroundings, { provider: "openai", model: "x" })).rejects.toThrow("api_key for anthropic");
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ provider: "anthropic", api_key: KEY, model: "chosen" });
});

test("/tools shows what the model has, and /doctor looks at this session's model and mode", async () => {
  const { open } = await setUp();
  const session = await open({ toolFilter: ["file"] });
  const names = (await session.command("/tools")).data.map(({ name }) => name);
  expect([names.includes("read_file"), names.includes("bash")]).toEqual([true, false]);
  expect((await session.command("/tools read_file")).data.parameters.required).toEqual(["path"]);
  expect((await session.command("/tools read_fil")).text).toContain("Did you mean read_file?");
  await session.command("/model other");
  await session.command("/permissions mode deny");
  expect((await session.command("/doctor")).text).toMatch(/provider +openai_compatible\/other/);
  expect((await session.command("/doctor write_file a")).data.verdict).toBe("deny");
});
