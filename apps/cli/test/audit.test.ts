import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { auditedSessions, readAudit, requestsOf, totalUsage, verifyAudit } from "@cambium/journal/audit/read";
import { createSession } from "@cambium/sdk";
import { createScratch, startModelServer, WIRES, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";
import { IDLE, inTerminal, terminalStage } from "./terminal-stage.ts";

const auditOf = ({ cambiumHome }) => {
  const dir = join(cambiumHome, "audit");
  return readAudit(dir, auditedSessions(dir)[0]);
};
const bodies = (audit) => audit.of("request_start").map((request) => audit.body(request).toString());
const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test.each(WIRES)("every request of a session with edits is rebuilt exactly on the %s wire", async (wire) => {
  const read = (n) => ({ text: `Reading é🌳 ${n}`, calls: [{ name: "read_file", arguments: { path: `${n}.txt` } }] });
  const busy = { fault: { type: "status", status: 503 } };
  const script = [read(1), busy, read(2), read(3), "One.", "Two.", "A summary.", "Three.", read(1), "Four."];
  await using server = await startModelServer({ script });
  const files = Object.fromEntries([1, 2, 3].map((n) => [`${n}.txt`, `line "${n}"\n`.repeat(200)]));
  await using scratch = createScratch({ files, git: false });
  const options = {
    cwd: scratch.project,
    home: scratch.cambiumHome,
    env: scratch.env({ server, wire }),
    key: "k",
    config: { retry_delay_ms: 1 },
  };

  const first = await createSession(options);
  await first.turn("Read them.");
  const { context } = first.port;
  const changes = [{ targets: ["r1"] }, { targets: ["r2"], as: { kind: "text", text: "Nothing new." } }];
  const [edit] = await context.append([{ type: "edit", reason: "user", changes }]);
  await first.turn("Go on.");
  const child = await context.spawn({ kind: "summary", system: "Summarise.", tools: [], features: [] });
  await child.run("All of it.");
  await child.close();
  await first.turn("And on.");
  await first.close();
  await using resumed = await createSession(options);
  await resumed.turn("Again.");

  const audit = auditOf(scratch);
  expect(server.refusals).toEqual([]);
  expect(server.requests).toHaveLength(script.length);
  expect(bodies(audit)).toEqual(server.requests.map(({ raw }) => raw));
  expect(verifyAudit(audit)).toMatchObject({ problems: [], notes: [], rebuildable: script.length });
  expect(requestsOf(audit)[5].changes).toMatchObject([{ entry: edit.id, change: "edit: user (r1, r2)" }]);
  expect(requestsOf(audit)[6].role).toBe("summary");
  expect(totalUsage(audit).usage).toEqual(resumed.port.context.state.usage);
});

test("the views show what happened, name the cause of a cache break, and mask credentials", async () => {
  const secret = "ghp_0123456789abcdefghijABCDEFGHIJ012345";
  const script = [{ calls: [bash(`echo ${secret}; seq 20000`), bash("exit 3")] }, "Done.", "Still here."];
  const { scratch, server, run } = await stage(script, {
    wire: "anthropic",
    config: { supervisor: { model: "small" } },
  });
  const first = await run(["--session", "k", "--trace", ...ALLOW, "-p", `Use ${secret}`]);
  await run(["--session", "k", "--model", "other", "-p", "Again"]);
  const names = ["timeline", "prompt", "system", "tools", "usage", "errors"];
  const shown = await Promise.all(names.map((name) => run(["trace", name])));
  const [timeline, prompt, system, tools, usage, errors] = shown.map(({ stdout }) => stdout);
  const last = await run(["--session", "k", "-p", "/trace 1"]);

  for (const { code, stdout, stderr } of [...shown, first, last]) {
    expect(code).toBe(0);
    expect(stdout + stderr).not.toContain(secret.slice(0, 12));
  }
  expect(timeline).toMatch(
    /open +cambium \d.*main anthropic\/.*, monitor small;.*\n.*turn +started by user through pipe/,
  );
  expect(prompt).toContain("── user\nUse ghp_[masked]");
  expect(system).toContain(server.requests[0].system);
  expect(system).toContain("── tool bash");
  expect(tools).toMatch(/r1 bash \{"command":"echo ghp_\[masked\]; seq 20000"\}\n +ok in .*allowed by /);
  expect(errors).toMatch(/r2 bash error/);
  expect(errors).not.toContain("r1");
  const audit = auditOf(scratch);
  const [change] = audit.of("context_change");
  expect(usage).toContain(`cache break: settings: model anthropic/other, entry ${change.entry}`);
  expect(usage).toMatch(/Cache hit rate: \d+% .* 1 cache break\./);
  expect(last.stdout).toMatch(/^r2 bash \{"command":"exit 3"\}\n +error in /);
  expect(audit.text(audit.of("tool_payload")[0].output)).toContain("\n10000\n");
  const traced = first.stderr.match(/^\{.*/gm).map((line) => JSON.parse(line));
  expect(traced.filter(({ call }) => call === "r2")).toMatchObject([
    { kind: "tool_call", arguments: { command: "exit 3" } },
    { kind: "policy_decision", verdict: "allow" },
    { kind: "tool_event", event: "started" },
    { kind: "tool_event", event: "finished", outcome: "error" },
  ]);
});

test("a torn stream loses no turn: good records load, the skip is reported, and the next append starts a line", async () => {
  const { scratch, server, run } = await stage(["One.", "Two."]);
  await run(["--session", "k", "-p", "first"]);
  const { folder, records } = auditOf(scratch);
  const [stream, pack] = [join(folder, "stream.jsonl"), join(folder, "payloads.pack")];
  const lines = readFileSync(stream, "utf8").trimEnd().split("\n");
  writeFileSync(stream, lines.toSpliced(2, 0, "\0".repeat(40)).join("\n").slice(0, -20));
  writeFileSync(pack, readFileSync(pack).subarray(0, -20));

  expect(await run(["--session", "k", "-p", "second"])).toMatchObject({ code: 0, stdout: "Two.\n" });
  const audit = auditOf(scratch);
  expect(audit.records.slice(0, records.length)).toMatchObject([...records.slice(0, -1), { kind: "open" }]);
  expect(audit.body(audit.of("request_start")[1]).toString()).toBe(server.requests[1].raw);
  expect(server.requests[1].text).toContain("One.");
  const [timeline, verify] = await Promise.all([run(["trace", "timeline", "k"]), run(["audit", "verify"])]);
  expect(timeline.stderr).toBe(`cambium: Skipped 2 damaged lines: stream.jsonl:3, stream.jsonl:${lines.length + 1}.\n`);
  expect(timeline.stdout).toMatch(/first.*One\..*second.*Two\./s);
  expect(verify).toMatchObject({ code: 1, stdout: expect.stringContaining("3 damaged lines") });
});

test("an unwritable audit loses no turn: there is one notice, and a gap once it can be written", async () => {
  const { scratch, server, start } = await stage();
  const dir = join(scratch.cambiumHome, "audit");
  mkdirSync(scratch.cambiumHome, { recursive: true });
  writeFileSync(dir, "in the way");
  const slow = (text) => ({ text, fault: { type: "hang" }, calls: [bash("true")] });
  server.enqueue(slow("Waiting."), "Done.");
  const program = start([...ALLOW, "-p", "go"]);
  await program.waitForOutput(/audit is not being recorded/);
  await server.waitForRequest(1);
  rmSync(dir);
  server.release();
  const { code, stdout, stderr } = await program.exited;

  expect({ code, stdout }).toEqual({ code: 0, stdout: "Done.\n" });
  expect(stderr.match(/audit is not being recorded/g)).toHaveLength(1);
  const audit = auditOf(scratch);
  expect(audit.records.slice(0, 2)).toMatchObject([{ kind: "open" }, { kind: "gap" }]);
  expect(audit.of("gap")[0].missed).toBeGreaterThan(1);
  expect(bodies(audit).at(-1)).toBe(server.requests[1].raw);
});

test("a killed process leaves the request that it was waiting on", async () => {
  const { scratch, server, start } = await stage([{ fault: { type: "hang" } }]);
  const program = start(["-p", "go"]);
  await server.waitForRequest(1);
  const dir = join(scratch.cambiumHome, "audit");
  const written = (file) => file.endsWith(".jsonl") && readFileSync(file, "utf8").includes("request_start");
  await waitFor(() => auditedSessions(dir).length > 0 && filesUnder(dir).some(written));
  program.kill("SIGKILL");
  await program.exited;

  expect(bodies(auditOf(scratch))).toEqual([server.requests[0].raw]);
  const notes = ["1 turn with no recorded end", "1 request with no recorded end"];
  expect(verifyAudit(auditOf(scratch))).toMatchObject({ problems: [], notes });
});

test("no key or authorization header is in any file under the data folder, and the audit is private", async () => {
  const key = "plain-dummy-key-7f3a9c";
  const echo = ({ headers }) => {
    const message = `Bad request to ?key=${key} with ${JSON.stringify(headers)}`;
    return { fault: { type: "status", status: 400, message } };
  };
  const { scratch, server, run } = await stage([{ calls: [bash("env")] }, echo]);
  const env = { LLM_API_KEY: key };
  expect((await run([...ALLOW, "-p", "go"], { env })).code).toBe(1);
  expect(server.requests[1].headers.authorization).toBe(`Bearer ${key}`);

  const audit = auditOf(scratch);
  const inflated = [...audit.payloads.sizes.keys()].map((id) => audit.payloads.get(id)).join("");
  const texts = filesUnder(scratch.cambiumHome).map((file) => [file, readFileSync(file, "latin1")]);
  const leaks = [...texts, ["payloads", inflated]].filter(([, text]) => text.includes(key)).map(([file]) => file);
  expect(leaks).toEqual([]);
  expect(audit.of("request_error")).toMatchObject([{ status: 400, url: `${server.baseUrl("chat")}/chat/completions` }]);
  expect(filesUnder(audit.folder).map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
  expect(statSync(audit.folder).mode & 0o777).toBe(0o700);
});

test("expiry is a dry run until --apply, spares what is pinned, and leaves the session usable", async () => {
  const { scratch, server, run } = await stage([{ calls: [bash("seq 300")] }, "Done.", "Back."]);
  await run(["--session", "k", ...ALLOW, "-p", "go"]);
  expect((await run(["audit", "pin", "k", "--request", "1"])).stdout).toMatch(/^Pinned request #1/);
  expect((await run(["audit", "expire", "--days", "0"])).stdout).toContain("This was a dry run");
  expect(verifyAudit(auditOf(scratch)).rebuildable).toBe(2);

  expect((await run(["audit", "expire", "--days", "0", "--apply"])).stdout).toContain("Deleted");
  expect((await run(["trace", "prompt", "k", "1", "--raw"])).stdout).toBe(server.requests[0].raw);
  expect(await run(["trace", "prompt"])).toMatchObject({ code: 1, stderr: expect.stringContaining("expired") });
  await run(["--session", "k", "-p", "again"]);
  expect(verifyAudit(auditOf(scratch))).toMatchObject({ problems: [], notes: ["1 request expired"], rebuildable: 2 });
});

test("an embedded session records nothing unless it has a home or audit.dir, nor with audit.enabled off", async () => {
  await using scratch = createScratch({ git: false });
  const dir = join(scratch.home, "kept");
  const turn = async (options) => {
    await using session = await createSession({
      cwd: scratch.project,
      env: {},
      provider: "debug",
      model: "echo",
      ...options,
    });
    await session.turn("Hello");
  };
  await turn({});
  await turn({ home: scratch.cambiumHome, config: { audit: { enabled: false } } });
  expect(
    filesUnder(scratch.home)
      .concat(filesUnder(scratch.project))
      .filter((file) => /audit/.test(file)),
  ).toEqual([]);
  await turn({ config: { audit: { dir } } });
  expect(readAudit(dir, auditedSessions(dir)[0]).of("turn_end")).toMatchObject([{ status: "done" }]);
});

inTerminal("beside an open terminal", () => {
  test("--trace prints above the editor, and expiry leaves the open session whole", async () => {
    const { open, run, scratch } = await terminalStage([{ calls: [bash("seq 3")] }, "Counted.", "Still here."]);
    const pty = await open(["--trace", ...ALLOW]);
    await pty.enter("Count");
    await pty.sees("Counted.");
    await pty.sees(IDLE);
    const kinds = [...pty.text().matchAll(/^\{"kind":"(\w+)"/gm)].map(([, kind]) => kind);
    expect(kinds).toEqual(["tool_call", "policy_decision", "tool_event", "tool_event"]);
    expect(pty.text().match(/allow mode ·/g)).toHaveLength(2);

    const expired = await run(["audit", "expire", "--days", "0", "--apply"]);
    expect(expired).toMatchObject({ code: 1, stdout: expect.stringContaining("open in another process") });
    expect(verifyAudit(auditOf(scratch))).toMatchObject({ problems: [], rebuildable: 2 });
  });
});
