import { createInterface } from "node:readline";
import type { Frame } from "@cambium/agentfs/client";
import { printable } from "@cambium/cli";
import { hasCode } from "@cambium/protocol";
import { EXIT_CODES } from "../../exit.ts";
import { onInterrupt } from "../../interrupt.ts";
import { conclude, openLine, tell } from "./line.ts";
import { parseTarget } from "./target.ts";

export async function chat(args: string[]): Promise<number> {
  const target = parseTarget(args);
  const line = await openLine(target);
  const { stdin, stdout } = process;
  const terminal = createInterface({ input: stdin, ...(stdin.isTTY && { output: stdout }) });
  const typed = terminal[Symbol.asyncIterator]();
  let ended = false;
  let streamed = false;
  let code = 0;

  async function read(prompt: string): Promise<string | undefined> {
    if (!ended) {
      terminal.setPrompt(prompt);
      terminal.prompt(true);
    }
    return (await typed.next()).value;
  }

  function show({ type, role, text }: Frame): void {
    if (type === "delta") stdout.write(printable(String(text)));
    else if (streamed) stdout.write("\n");
    else if (type === "message" && role === "assistant") stdout.write(`${printable(String(text))}\n`);
    streamed = type === "delta";
  }

  function interrupt(): void {
    if (line.cancel()) return;
    code = EXIT_CODES.cancelled;
    terminal.close();
  }

  terminal.on("SIGINT", interrupt).on("close", () => {
    ended = true;
  });
  onInterrupt(interrupt);
  if (stdin.isTTY) tell(`${target.agent}, session ${target.session}. Ctrl-C cancels a run, and Ctrl-D leaves.`);
  const listener = {
    onFrame: show,
    ...(stdin.isTTY && { ask: async (question: string) => (await read(question)) ?? "" }),
  };
  try {
    for (
      let input = await read("> ");
      input !== undefined && !/^\/(exit|quit)$/.test(input);
      input = await read("> ")
    ) {
      if (input.trim() === "") continue;
      try {
        code = conclude(await line.send(input, listener));
      } catch (error) {
        // A control file can be put right without leaving the chat.
        if (!stdin.isTTY || !hasCode(error, "config")) throw error;
        tell(`cambium: ${error.message}`);
      }
    }
    return code;
  } finally {
    terminal.close();
    await line.close();
  }
}
