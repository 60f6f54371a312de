import { createInterface } from "node:readline/promises";
import { parseArgs } from "node:util";
import { randomId } from "@cambium/protocol";
import { EXIT_CODES, UsageError } from "../../exit.ts";
import { onInterrupt } from "../../interrupt.ts";
import { readPipedInput } from "../../stdin.ts";
import { conclude, openLine } from "./line.ts";
import { type AgentTarget, SESSION_OPTION, targetOf } from "./target.ts";

export async function send(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: SESSION_OPTION, allowPositionals: true });
  const [agent, ...words] = positionals;
  return deliver(targetOf(agent, values.session), words, false);
}

/** What executing `agent/<name>` does: one run, in a session of its own. Every word is the message's. */
export async function once([agent, ...words]: string[]): Promise<number> {
  return deliver(targetOf(agent, `run-${randomId(4)}`), words[0] === "--" ? words.slice(1) : words, true);
}

async function deliver(target: AgentTarget, words: string[], aside: boolean): Promise<number> {
  const input = [words.join(" "), await readPipedInput()].filter((part) => part.trim() !== "").join("\n\n");
  if (input === "") throw new UsageError(`Give ${target.agent} a message, as arguments or on stdin.`);
  const line = await openLine(target, aside);
  let interrupts = 0;
  onInterrupt(() => {
    if (++interrupts > 1 || !line.cancel()) process.exit(EXIT_CODES.cancelled);
  });
  try {
    return conclude(await line.send(input, process.stdin.isTTY ? ask : undefined));
  } finally {
    await line.close();
  }
}

async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return await terminal.question(question).catch(() => "");
  } finally {
    terminal.close();
  }
}
