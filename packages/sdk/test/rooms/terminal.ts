import { PassThrough } from "node:stream";
import { waitFor } from "@cambium/testkit";
import { type ChatOptions, chat } from "../../src/index.ts";
import type { Rig, Room } from "./rig.ts";

/** `chat()` on a pair of streams, in the rig's home and project. Only it knows `TERMINAL_SECRET`. */
export interface Terminal extends AsyncDisposable {
  readonly text: string;
  /** Resolves to what is shown from the typing on, once that matches. */
  type(line: string, wanted: RegExp): Promise<string>;
  sees(wanted: RegExp, from?: number): Promise<string>;
  /** Runs `/rc`, and resolves to the room. */
  connect(args?: string): Promise<Room>;
}

export const TERMINAL_SECRET = "only-the-terminal-knows";

export const roomIn = (rig: Rig, text: string): Room => rig.find(`${/matrix\.to\/#\/(![^?]+)/.exec(text)?.[1]}`);

export function openTerminal(rig: Rig, options: ChatOptions = {}): Terminal {
  const [stdin, stdout] = [new PassThrough(), Object.assign(new PassThrough(), { columns: 400 })];
  let text = "";
  stdout.setEncoding("utf8").on("data", (chunk: string) => {
    text += chunk;
  });
  const env = { ...rig.scratch.env(), ...rig.server.env("anthropic"), RELEASE_TOKEN: TERMINAL_SECRET };
  const streams = { stdin, stdout } as unknown as ChatOptions;
  const ended = chat({ cwd: rig.scratch.project, env, ...streams, ...options });

  const sees: Terminal["sees"] = (wanted, from = 0) =>
    waitFor(() => wanted.test(text.slice(from)) && text.slice(from), { timeoutMs: 20_000 }).catch(() => {
      throw new Error(`The terminal never showed ${wanted}. It shows:\n${text.slice(from)}`);
    });
  function type(line: string, wanted: RegExp): Promise<string> {
    stdin.write(`${line}\n`);
    return sees(wanted, text.length);
  }

  return {
    get text() {
      return text;
    },
    type,
    sees,
    connect: async (args = "") => roomIn(rig, await type(`/rc ${args}`, /matrix\.to/)),
    async [Symbol.asyncDispose]() {
      stdin.destroy();
      stdin.emit("end");
      await ended;
    },
  };
}
