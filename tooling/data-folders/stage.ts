import { join } from "node:path";
import type { FinishedProgram, ModelServer, RunningProgram, Scratch } from "@cambium/testkit";
import { TOKEN, type Webhook, webhookAt } from "../bot/webhook.ts";
import { freePort } from "../config/free-port.ts";
import { PROGRAMS } from "../pack/packages.ts";

/** A journal holds absolute paths. Every data folder here is written and opened with its scratch mounted at this one. */
const MOUNT = "/srv";

export interface Doors {
  /** Says a line on the bot's console, and waits for the words that answer it. */
  say(line: string, answer: string): Promise<void>;
  webhook: Webhook;
}

export interface Stage {
  cambium(...args: string[]): Promise<FinishedProgram>;
  /** Runs a subcommand of the bot. */
  operate(...args: string[]): Promise<FinishedProgram>;
  /** Runs the bot for as long as it is used. `env` holds settings that must not be kept in the folder. */
  bot(use: (doors: Doors) => Promise<void>, env?: Record<string, string>): Promise<FinishedProgram>;
}

export function stageOf(scratch: Scratch, server: ModelServer): Stage {
  function start(program: string, args: string[], more: Record<string, string> = {}): RunningProgram {
    const mount = ["--dev-bind", "/", "/", "--bind", scratch.root, MOUNT, "--chdir", `${MOUNT}/project`];
    const env = { HOME: `${MOUNT}/home`, CAMBIUM_HOME: `${MOUNT}/home/cambium`, TMPDIR: `${MOUNT}/tmp`, ...more };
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
    operate: (...args) => finish(start("cambium-bot", args)),
    async bot(use, env) {
      const port = await freePort();
      const program = start("cambium-bot", [], {
        CAMBIUM_CLI__ENABLED: "true",
        CAMBIUM_WEBHOOK__ENABLED: "true",
        CAMBIUM_WEBHOOK__PORT: String(port),
        CAMBIUM_WEBHOOK__AUTH_TOKEN: TOKEN,
        ...env,
      });
      await program.waitForOutput("The bot has started.");
      await use({
        async say(line, answer) {
          program.write(`${line}\n`);
          await program.waitForOutput(answer);
        },
        webhook: webhookAt(port),
      });
      program.write("/exit\n");
      return finish(program);
    },
  };
}
