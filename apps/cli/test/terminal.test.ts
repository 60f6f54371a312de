import { SAMPLE_FIX } from "@cambium/testkit";
import { expect, test } from "vitest";
import { IDLE, inTerminal, KEYS, terminalStage } from "./terminal-stage.ts";

inTerminal("a conversation", () => {
  test("fixes a bug, asking before each command and edit", async () => {
    const { open, server } = await terminalStage([
      ...SAMPLE_FIX.map((call) => ({ calls: [call] })),
      "It **passes** now.",
    ]);
    const pty = await open();
    await pty.enter("Fix the failing test");
    await pty.sees(IDLE);
    pty.write(KEYS.ctrlD);
    expect(await pty.exited).toEqual({ code: 0, restored: true });
    expect(server.refusals).toEqual([]);
  });
});
