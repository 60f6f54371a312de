import { expect, test } from "vitest";
import { ALLOW, bash } from "./start.ts";
import { count, IDLE, inTerminal, KEYS, terminalStage } from "./terminal-stage.ts";

const numbered = (lines, words = "") => Array.from({ length: lines }, (_, n) => `line ${n} ${words}end`);
const CLEARS = ["\x1b[2J", "\x1b[3J", "\x1bc", "\x1b[H", "\x1b[1;1H", "\x1b[?1049h"];

inTerminal("the screen", () => {
  test("writes finished lines once, and never clears", async () => {
    const lines = numbered(200);
    const { open } = await terminalStage([{ text: lines.join("\n") }]);
    const pty = await open();
    await pty.enter("go");
    await pty.sees(/line 199 end\n\n.*\n› Ask/);
    expect(CLEARS.filter((clear) => pty.bytes.includes(clear))).toEqual([]);
    expect(pty.text().match(/line \d+ end/g)).toEqual(lines);
    // A line can be seen in flight once, if a frame falls between its text and its newline.
    expect(pty.bytes.match(/line \d+ end/g).length).toBeLessThan(230);
  });

  test("keeps one prompt, the draft and the transcript through a resize in mid-stream", async () => {
    const lines = numbered(30, "of a reply that is far too long for forty columns to hold ");
    const { open, server } = await terminalStage([{ text: lines.join("\n"), fault: { type: "silence" } }]);
    const pty = await open([], { columns: 120 });
    await pty.enter("go");
    await pty.sees("line 29 ");
    pty.write("my draft");
    await pty.sees("› my draft");
    pty.resize(40);
    await pty.sees(/line 29 [^\n]*\n {2}\w.*end\n/);
    pty.resize(120, 30);
    await pty.sees(lines[29]);
    server.release();
    await pty.sees(/end\n\n─ ask mode.*\n› my draft$/);
    expect(pty.text().match(/line \d+/g)).toEqual(lines.map((line) => line.match(/line \d+/)[0]));
    expect([count(pty.text(), "my draft"), count(pty.text(), "Working")]).toEqual([1, 0]);
  });

  test("takes a paste as one draft, with or without markers, at any size", async () => {
    const { open, server } = await terminalStage(["One.", "Two."]);
    const pty = await open();
    pty.write(`${numbered(20).join("\r")}\r`);
    await pty.sees("line 19 end");
    pty.write("last");
    await pty.sees("last");
    expect(server.requests).toHaveLength(0);
    pty.write(KEYS.enter);
    await pty.sees("One.");
    expect(server.requests[0].lastText).toContain(`${numbered(20).join("\n")}\nlast`);

    pty.write(`\x1b[200~${numbered(5000).join("\r")}\x1b[20`);
    setTimeout(() => pty.write("1~"), 150);
    await pty.sees("[Paste #1: 5,000 lines]");
    pty.write("\nb\x1b\rc");
    await pty.sees(/lines]\n {2}b\n {2}c$/);
    pty.write(KEYS.enter);
    await pty.sees("Two.");
    expect(server.requests[1].lastText).toContain(`${numbered(5000).join("\n")}\nb\nc`);
  });

  test.each([80, 5])("fits wide characters into %i columns", async (columns) => {
    const wide = `${"漢".repeat(38)}👩‍👩‍👧字🙂字`;
    const reply = `a${wide}\n\n| ${wide} | b |\n|-|-|\n| 1 | 2 |\n\n\`\`\`js\n"${wide}"\n\`\`\`\nZ`;
    const { launch, server } = await terminalStage([{ calls: [bash(`echo ${wide}`)] }, reply]);
    const pty = launch(ALLOW, { columns });
    await pty.sees("◎");
    pty.write(wide);
    await pty.sees("🙂");
    pty.write(KEYS.enter);
    await pty.sees(/Z\n\n.*\n› /);
    expect(server.requests[0].lastText).toContain(wide);
    pty.write(KEYS.ctrlD);
    expect((await pty.exited).code).toBe(0);
  });

  test("strips escape codes and keys from output, live and on resume", async () => {
    const noisy = String.raw`printf 'be\033[?10'; sleep 0.25; printf '49h\033[?1000hfore\033]0;title\007\n'; cat key; sleep 0.25`;
    const key = "sk-test-0123456789abcdefghij";
    const { open } = await terminalStage([{ calls: [bash(noisy)] }, "Done\x1b[?1003h here."], { files: { key } });
    for (const resumed of [false, true]) {
      const pty = await open(["--session", "k", ...ALLOW], { env: { LLM_API_KEY: key } });
      if (!resumed) await pty.enter("go");
      await pty.sees(/│ before\n[\s\S]*Done here\./);
      expect(["\x1b[?10", "\x1b]", key].filter((code) => pty.bytes.includes(code))).toEqual([]);
      pty.write(KEYS.ctrlD);
      await pty.exited;
    }
  });

  const PROBE = `
    const { setRawMode } = process.stdin;
    process.stdin.setRawMode = (on) => (on || process.stdout.write("<cooked>"), setRawMode.call(process.stdin, on));
    process.on("SIGUSR2", () => { throw new Error("a fault"); });`;

  test.each([
    ["/quit", 0, (pty) => pty.enter("/quit")],
    ["Ctrl-C twice", 0, (pty) => pty.write(`draft${KEYS.ctrlC}${KEYS.ctrlC}`)],
    ["TERM", 143, (pty) => process.kill(pty.pid, "SIGTERM")],
    ["an internal error", 1, (pty) => process.kill(pty.pid, "SIGUSR2")],
  ])("restores the terminal after %s, reports before raw mode", async (_way, code, leave) => {
    const { open, scratch } = await terminalStage([], { files: { "probe.mjs": PROBE } });
    const pty = await open([], { env: { NODE_OPTIONS: `--import=${scratch.path("probe.mjs")}` } });
    await leave(pty);
    expect(await pty.exited).toEqual({ code, restored: true });
    expect(pty.emulator.modes.bracketedPasteMode).toBe(false);
    expect(pty.bytes.lastIndexOf("\x1b[?2004l")).toBeLessThan(pty.bytes.indexOf("<cooked>"));
    expect(pty.bytes.lastIndexOf("\x1b[?25h")).toBeGreaterThan(pty.bytes.lastIndexOf("\x1b[?25l"));
    expect(pty.text()).not.toMatch(IDLE);
  });

  test("works in plain lines on a dumb terminal", async () => {
    const { launch, scratch } = await terminalStage([{ calls: [bash("touch made")] }, "**Made.**"]);
    const pty = launch([], { env: { TERM: "dumb" } });
    await pty.sees(/\n>$/);
    pty.write("go\r");
    await pty.sees("1. Yes, once");
    pty.write("y\r");
    await pty.sees(/Made\.\n+>$/);
    pty.write(KEYS.ctrlD);
    expect((await pty.exited).code).toBe(0);
    expect(pty.bytes).not.toContain("\x1b");
    expect(scratch.exists("made")).toBe(true);
  });

  test("has no colour under NO_COLOR, forces it into a pipe, and ends quietly when that closes", async () => {
    const { open, launch } = await terminalStage();
    const plain = await open([], { env: { NO_COLOR: "1" } });
    expect(plain.bytes.split("\x1b").filter((code) => /^\[[\d;]*m/.test(code))).toEqual([]);
    const piped = launch([], { env: { FORCE_COLOR: "1" }, suffix: "| head -2" });
    await piped.sees("Cambium");
    const typist = setInterval(() => piped.write("/help\r"), 100);
    await piped.exited.finally(() => clearInterval(typist));
    expect(piped.bytes).toContain("\x1b[1mCambium");
    expect(piped.text()).not.toMatch(/EPIPE|Error/);
  });
});
