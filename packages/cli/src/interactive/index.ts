import type { Backend, Conversation } from "./conversation/backend.ts";
import type { Streams, Terminal } from "./terminal/terminal.ts";

export type { Backend, Conversation, Status } from "./conversation/backend.ts";
export type { Choice, Field, Streams, Terminal } from "./terminal/terminal.ts";
export { exactRows, paragraph } from "./text/cells.ts";

/** Takes over the terminal and shows the prompt, which accepts typing before there is a session to send it to. */
export async function openTerminal(streams: Streams = process): Promise<Terminal> {
  const { stdin, stdout, env } = streams;
  if (stdin.isTTY && stdout.isTTY && env.TERM !== "dumb")
    return (await import("./terminal/full.ts")).openFullTerminal(streams);
  return (await import("./terminal/lines.ts")).openLineTerminal(streams);
}

/** Puts a conversation behind the prompt. Resolves to the exit code when the user leaves. */
export async function converse(terminal: Terminal, backend: Backend, conversation: Conversation): Promise<number> {
  return (await import("./conversation/converse.ts")).converse(terminal, backend, conversation);
}
