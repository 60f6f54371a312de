import { setTimeout as delay } from "node:timers/promises";
import { describe, onTestFinished } from "vitest";
import { HAS_PTY, startPty } from "../../../tooling/terminal/pty.ts";
import { PROGRAM, stage } from "./start.ts";

export const KEYS = {
  enter: "\r",
  esc: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  tab: "\t",
  shiftTab: "\x1b[Z",
  ctrlC: "\x03",
  ctrlD: "\x04",
};
export const IDLE = /\w+ mode.*\n› Ask anything.*$/;

if (!HAS_PTY) console.warn("The terminal tests are skipped: they need util-linux's script.");
export const inTerminal = describe.skipIf(!HAS_PTY);

/** A stage whose `open` starts the built program in a pseudo-terminal. */
export async function terminalStage(script = [], project = {}) {
  const staged = await stage(script, project);
  function launch(args = [], { env, program = PROGRAM, ...options } = {}) {
    const { scratch, server } = staged;
    const pty = startPty([process.execPath, program, ...args], {
      cwd: scratch.project,
      env: scratch.env({ server, wire: "chat", env }),
      ...options,
    });
    onTestFinished(pty.stop);
    return pty;
  }
  async function open(args = [], options = {}) {
    const pty = launch(args, options);
    await pty.sees(IDLE);
    return pty;
  }
  return { ...staged, launch, open };
}

/** A question takes some keys only once it has stood long enough to be read. Waiting longer does no harm. */
export const readIt = () => delay(450);

export const count = (text, part) => text.split(part).length - 1;
