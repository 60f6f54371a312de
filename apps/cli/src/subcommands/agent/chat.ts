import { createInterface } from "node:readline";
import { EXIT_CODES } from "../../exit.ts";
import { onInterrupt } from "../../interrupt.ts";
import { conclude, connectAgent, openLine } from "./line.ts";
import { type AgentTarget, parseTarget } from "./target.ts";

export function chat(args: string[]): Promise<number> {
  return (process.stdin.isTTY ? atTerminal : fromPipe)(parseTarget(args));
}

async function atTerminal(target: AgentTarget): Promise<number> {
  const [{ openTerminal }, { chatWithAgent }, { surroundingsOf }] = await Promise.all([
    import("@cambium/cli/interactive"),
    import("@cambium/sdk/agent-chat"),
    import("../../start.ts"),
  ]);
  const surroundings = await surroundingsOf({});
  const { socket, close } = await connectAgent(target);
  const terminal = await openTerminal();
  try {
    return await chatWithAgent(surroundings, terminal, { ...target, socket });
  } finally {
    terminal.close();
    await close();
  }
}

/** Each line is a message, and each answer is printed. */
async function fromPipe(target: AgentTarget): Promise<number> {
  const line = await openLine(target);
  onInterrupt(() => void (line.cancel() || process.exit(EXIT_CODES.cancelled)));
  let code = 0;
  try {
    for await (const input of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
      if (/^\/(exit|quit)$/.test(input)) break;
      if (input.trim() !== "") code = conclude(await line.send(input));
      if (code === EXIT_CODES.cancelled) break;
    }
    return code;
  } finally {
    await line.close();
  }
}
