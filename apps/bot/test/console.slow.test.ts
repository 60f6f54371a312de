import { describe, expect, onTestFinished, test } from "vitest";
import { HAS_PTY, startPty } from "../../../tooling/terminal/pty.ts";
import { BOT, stage } from "./stage.ts";

const ALONE = { config: { webhook: { enabled: false } } };

async function open({ scratch, server }) {
  const pty = startPty([process.execPath, BOT], { cwd: scratch.project, env: scratch.env({ server, wire: "chat" }) });
  onTestFinished(pty.stop);
  await pty.sees("Type a message.");
  return pty;
}

describe.skipIf(!HAS_PTY)("the console in a terminal", () => {
  test("prints an answer above a half-typed line, without its escapes or the log, and /exit ends it", async () => {
    await using staged = await stage([{ text: "\u001b[2JHello.", fault: { type: "hang" } }, "Whole."], ALONE);
    const pty = await open(staged);
    await pty.enter("Hi");
    await staged.server.waitForRequest(1);
    pty.write("half");
    await pty.sees("> half");
    staged.server.release();
    await pty.sees(/> Hi\n\[2JHello\.\n> half$/);
    await pty.enter(" typed");
    await pty.sees("Whole.");
    expect(staged.server.requests[1].lastText).toContain("half typed");
    await pty.enter("/exit");
    expect(await pty.exited).toEqual({ code: 0, restored: true });
    expect(pty.text()).not.toContain('"level"');
  });

  test.each([
    ["Ctrl-C", "\x03"],
    ["Ctrl-D", "\x04"],
  ])("%s says that it waits for the running turn, whose answer is still shown", async (_name, key) => {
    await using staged = await stage([{ text: "At last.", fault: { type: "hang" } }], ALONE);
    const pty = await open(staged);
    await pty.enter("Hi");
    await staged.server.waitForRequest(1);
    pty.write(key);
    await pty.sees("Ctrl-C stops at once");
    staged.server.release();
    expect(await pty.exited).toEqual({ code: 0, restored: true });
    expect(pty.text()).toContain("At last.");
  });

  test("Ctrl-C after that stops at once", async () => {
    await using staged = await stage([{ fault: { type: "hang" } }], ALONE);
    const pty = await open(staged);
    await pty.enter("Hi");
    await staged.server.waitForRequest(1);
    pty.write("\x03");
    await pty.sees("Ctrl-C stops at once");
    pty.write("\x03");
    expect(await pty.exited).toEqual({ code: 130, restored: true });
  });
});
