import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectSession, journalOf } from "@cambium/sdk";
import { SAMPLE_FIX } from "@cambium/testkit";
import { expect, test } from "vitest";
import { ALLOW, bash, PROGRAM } from "./start.ts";
import { count, IDLE, inTerminal, KEYS, readIt, terminalStage } from "./terminal-stage.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

inTerminal("a conversation in a terminal", () => {
  test("asks before an edit and a command, rings, and takes each kind of answer", async () => {
    const test = { calls: [SAMPLE_FIX[3]] };
    const long = `touch ${Array.from({ length: 400 }, (_, n) => `file${n}`).join(" ")} \x1b[8mhidden`;
    const script = [
      { calls: [SAMPLE_FIX[1]] },
      { calls: [SAMPLE_FIX[2]] },
      test,
      test,
      { calls: [bash(long)] },
      "It **passes** now.",
    ];
    const { open, server, scratch } = await terminalStage(script, { config: { name: "Reviewer" } });
    const pty = await open();
    expect(pty.text()).toMatch(/Reviewer \d+\.\d+\.\d+\n.*scripted · ask mode · new session\n.*project/);
    await pty.enter("Fix the failing test");
    await pty.sees("Allow replace_in_file?");
    expect(pty.screen()).toMatch(/2 - {2}return a - b;\n┃ 2 \+ {2}return a \+ b;/);
    expect(pty.bytes).toContain("\x07");
    pty.write("y");
    await pty.sees("Allow bash?");
    await readIt();
    pty.write("s");
    await pty.sees(/Allowed for this session[\s\S]*file399[\s\S]*Allow bash\?/);
    expect(pty.text().replaceAll("\n┃ ", "").replaceAll(" ", "")).toContain(
      long.replace("\x1b", "\\u{1b}").replaceAll(" ", ""),
    );
    pty.write("r");
    await pty.sees("Why not");
    await pty.enter("too many files");
    await pty.sees("● It passes now.");
    expect(count(pty.text(), "1 test passed")).toBe(2);
    expect(server.requests.at(-1).results.at(-1).text).toContain("too many files");
    expect(scratch.exists("file0")).toBe(false);
    pty.write(KEYS.shiftTab);
    await pty.sees("edits mode");
    expect(server.refusals).toEqual([]);
  });

  test("steers, queues, edits what waits, and gives it back on an interrupt", async () => {
    const held = (reply) => ({ ...reply, fault: { type: "hang" } });
    const { open, server } = await terminalStage([
      held({ calls: [SAMPLE_FIX[1]] }),
      "First done.",
      held({ text: "never" }),
    ]);
    const pty = await open();
    await pty.enter("start");
    await server.waitForRequest(1);
    await pty.enter("mind the tests");
    await pty.sees("steering: mind the tests");
    pty.write(`then tidy${KEYS.tab}`);
    await pty.sees("queued: then tidy");
    pty.write(KEYS.up);
    await pty.sees("› then tidy");
    pty.write(` up${KEYS.tab}`);
    await pty.sees("queued: then tidy up");
    server.release();
    await server.waitForRequest(3);
    expect(server.requests[1].text).toContain("mind the tests");
    expect(server.requests[1].text).not.toContain("tidy");
    expect(server.requests[2].lastText).toMatch(/then tidy up$/);
    await pty.enter("unwanted");
    await pty.sees("steering: unwanted");
    pty.write(KEYS.esc);
    await pty.sees(/Interrupted\.\n\n.*\n› unwanted$/);
    expect(server.requests).toHaveLength(3);
  });

  test("keeps keys that are being typed from answering a question", async () => {
    const { open, server, scratch } = await terminalStage([{ calls: [bash("touch made")], fault: { type: "hang" } }]);
    const pty = await open();
    await pty.enter("go");
    await server.waitForRequest(1);
    pty.write("say");
    await pty.sees("› say");
    const typist = setInterval(() => pty.write("y"), 40);
    server.release();
    await pty.sees("A question waits").finally(() => clearInterval(typist));
    await pty.sees("Allow bash?");
    pty.write(KEYS.esc);
    await pty.sees(/Interrupted\.\n\n.*\n› say+$/);
    expect(scratch.exists("made")).toBe(false);
  });

  test("attaches mentioned files and images, but no credential, and shows the model a shell command", async () => {
    const files = { "shot one.png": PNG, ".env": "TOKEN=hunter2hunter2\n" };
    const { open, server } = await terminalStage(["Seen."], { files });
    const pty = await open();
    await pty.enter("!echo $((6*7)); exit 3");
    await pty.sees(/42\n\s*Exit code 3/);
    pty.write("read @.env please\r");
    await pty.sees("cannot be attached");
    pty.write("\x15compare @sum.js, with @shot");
    await pty.sees(/\n {2}shot one\.png/);
    pty.write(KEYS.tab);
    await pty.enter("now");
    await pty.sees("Seen.");
    const [{ text, raw }] = server.requests;
    expect(text).toContain("$ echo $((6*7)); exit 3\n42\nExit code 3.");
    expect(text).toContain("return a - b");
    expect(String(raw)).toContain(PNG.toString("base64"));
    expect(text).not.toContain("hunter2");
    expect(pty.text()).toMatch(/\+ sum\.js\n {2}\+ shot one\.png/);
  });

  test("keeps an attached file's text out of the session's title, and out of the draft after a rewind", async () => {
    const { open, scratch } = await terminalStage(["Seen."]);
    const pty = await open();
    await pty.enter("explain @sum.js please");
    await pty.sees("Seen.");
    await pty.enter("/rewind 1 --yes");
    await pty.sees(/─\n› explain @sum\.js please$/);
    const { events } = await scratch.run(PROGRAM, ["--list", "--output", "json"]);
    expect(events).toMatchObject([{ title: "explain @sum.js please" }]);
  });

  test("completes commands, picks a model and saves it beside the file's comments, and rewinds", async () => {
    const { open, server, scratch } = await terminalStage(["One.", "Two."]);
    const file = join(scratch.cambiumHome, "config.json");
    writeFileSync(file, '{\n  // mine\n  "models": ["openai_compatible/bigger"]\n}\n');
    const pty = await open();
    await pty.enter("/modle");
    await pty.sees("Did you mean /model?");
    pty.write("/mod");
    await pty.sees(/\/model .*List the models/);
    pty.write(KEYS.enter);
    await pty.sees(/2\. openai_compatible\/bigger/);
    await pty.enter("big");
    await pty.sees("Saved to");
    expect(readFileSync(file, "utf8")).toMatch(/\/\/ mine[\s\S]*"model": "bigger"/);
    await pty.enter("/pruner low");
    await pty.sees(() => /"mode": "low"/.test(readFileSync(file, "utf8")));
    // Words that match no choice are a message.
    await pty.enter("/effort");
    await pty.sees("Choose:");
    await pty.enter("first words");
    await pty.sees("One.");
    expect(server.requests[0].model).toBe("bigger");
    await pty.enter("/rewind");
    await pty.sees(/› 1\..*first words/);
    pty.write(KEYS.enter);
    await pty.sees("1. Rewind both");
    pty.write(KEYS.enter);
    await pty.sees(/mode.*\n› first words$/);
  });

  test("resumes with its recent turns and its history, and edits the draft in $EDITOR", async () => {
    const { open, server, run } = await terminalStage(["Piped answer.", "Typed answer.", "Edited answer."]);
    await run(["--session", "k", "-p", "from a pipe"]);
    const first = await open(["--session", "k"]);
    await first.enter("remember me");
    await first.sees("Typed answer.");
    await first.enter("/clear");
    await first.sees("new session");
    await first.enter("/q");
    await first.exited;

    const pty = await open(["--resume"], { env: { EDITOR: "sed -i s/remember/forget/" } });
    expect(pty.text()).toMatch(
      /2 turns[\s\S]*through pipe\n› from a pipe\n\n● Piped answer\.\n\n› remember me\n\n● Typed/,
    );
    pty.write("\x12mem");
    await pty.sees(/› remember me\n {2}Search history: mem/);
    pty.write("\x05\x07");
    await pty.sees("› forget me");
    pty.write(KEYS.enter);
    await pty.sees("Edited answer.");
    expect(server.requests[2].lastText).toMatch(/forget me$/);
  });

  test("offers a fork of a busy session, and asks again what a crash left open", async () => {
    const { open, launch, scratch } = await terminalStage([{ calls: [bash("touch made")] }, "Made."]);
    const first = await open(["--session", "k"]);
    await first.enter("go");
    await first.sees("Allow bash?");
    const second = launch(["--session", "k"]);
    await second.sees("Continue in a fork of it?");
    second.write("n");
    expect((await second.exited).code).toBe(1);
    process.kill(first.pid, "SIGKILL");
    await first.exited;
    const third = launch(["--session", "k"]);
    await third.sees("Allow bash?");
    third.write("y");
    await third.sees("Made.");
    expect(scratch.exists("made")).toBe(true);
  });

  test("drops a question that another door answers, and holds !command to the rules and to Esc", async () => {
    const { open, scratch } = await terminalStage([{ calls: [bash("touch made")] }, "Made."]);
    const pty = await open(["--session", "k"]);
    await pty.enter("go");
    await pty.sees("Allow bash?");
    const journal = await journalOf({ dirs: { data: scratch.cambiumHome } });
    const { id } = await journal.find("k");
    const { question } = (await journal.after(id, 0)).find(({ type }) => type === "question");
    const origin = { door: "matrix", sender: "@me:example.org", role: "admin" };
    await connectSession(journal, id).submit({ type: "answer", question, decision: "once", key: "a", origin });
    await journal.close();
    await pty.sees(/Made\.\n\n.*\n› Ask/);
    await pty.enter("!echo $((1+1))x; sleep 60");
    await pty.sees("│ 2x");
    pty.write(KEYS.esc);
    await pty.sees(/2x\n\s*Interrupted\./);
    await pty.enter("!cat ~/.ssh/config");
    await pty.sees("/shell was refused");
  });

  test("shows the task list, a retry's countdown and a full context", async () => {
    const tasks = [
      { text: "Read it", status: "done" },
      { text: "Mend it", status: "in_progress" },
    ];
    const busy = { fault: { type: "status", status: 429, headers: { "retry-after": "20" } } };
    const script = [
      { calls: [{ name: "update_tasks", arguments: { tasks } }], usage: { input: 78_000, output: 5 } },
      busy,
    ];
    const config = { context_window: 200_000, max_input_tokens: 100_000, pruner: { mode: "off" } };
    const { open } = await terminalStage(script, { config });
    const pty = await open(ALLOW);
    await pty.enter("go");
    await pty.sees(/Retrying in \d+s[\s\S]*Tasks: 1 of 2 done\n {2}✓ Read it\n {2}▸ Mend it[\s\S]*78% context/);
    expect(pty.bytes).toContain("\x1b[33m78% context");
    pty.write(KEYS.ctrlC);
    await pty.sees("Interrupted.");
    await pty.sees(IDLE);
  });
});
