import { join } from "node:path";
import type { FinishedProgram, ModelServer, RunningProgram, Scratch } from "@cambium/testkit";
import { PROGRAMS } from "../pack/packages.ts";

/** A journal holds absolute paths. Every data folder here is written and opened with its scratch mounted at this one. */
export const MOUNT = "/srv";

export interface Stage {
  cambium(...args: string[]): Promise<FinishedProgram>;
  /** Says each line on the bot's console, waiting for the words that answer it, and stops the bot. */
  bot(exchanges: readonly [line: string, answer: string][]): Promise<FinishedProgram>;
}

export function stageOf(scratch: Scratch, server: ModelServer): Stage {
  function start(program: string, args: string[]): RunningProgram {
    const mount = ["--dev-bind", "/", "/", "--bind", scratch.root, MOUNT, "--chdir", `${MOUNT}/project`];
    const env = { HOME: `${MOUNT}/home`, CAMBIUM_HOME: `${MOUNT}/home/cambium`, TMPDIR: `${MOUNT}/tmp` };
    const file = join(PROGRAMS.folder, "bin", `${program}.js`);
    return scratch.start("bwrap", [...mount, "--die-with-parent", process.execPath, file, ...args], { server, env });
  }
  async function finish(program: RunningProgram): Promise<FinishedProgram> {
    program.end();
    const run = await program.exited;
    if (run.code !== 0) throw new Error(`The program exited with ${run.code}.\n${run.stdout}${run.stderr}`);
    return run;
  }
  return {
    cambium: (...args) => finish(start("cambium", args)),
    async bot(exchanges) {
      const program = start("cambium-bot", []);
      for (const [line, answer] of exchanges) {
        program.write(`${line}\n`);
        await program.waitForOutput(answer);
      }
      return finish(program);
    },
  };
}
