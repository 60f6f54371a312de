import { createInterface, type Interface } from "node:readline";
import { type Channel, type ChannelHost, messageOf, type Outbound, randomId } from "@cambium/protocol";

export interface ConsoleOptions {
  input: NodeJS.ReadableStream & { isTTY?: boolean };
  output: NodeJS.WritableStream & { isTTY?: boolean };
  /** Called once `/exit` or the end of the input has come, and everything before it has been answered. */
  onExit(how: "command" | "end" | "interrupt"): void;
}

/** One chat, `console:local`, with whoever started the bot. */
export function consoleChannel({ input, output, onExit }: ConsoleOptions): Channel {
  const interactive = Boolean(input.isTTY && output.isTTY);
  const unanswered = new Set<string>();
  let lines: Interface | undefined;
  let leaving: "command" | "end" | undefined;
  let reading = false;

  function show(text: string): void {
    // A model's text must not be able to drive the terminal.
    output.write(`${interactive ? "\r\u001b[K" : ""}${text.replace(/[^\P{Cc}\n\t]/gu, "")}\n`);
    if (interactive && reading) lines?.prompt(true);
  }

  function leaveIfAnswered(): void {
    if (leaving && unanswered.size === 0) onExit(leaving);
  }

  async function send(host: ChannelHost, text: string): Promise<void> {
    const id = randomId();
    unanswered.add(id);
    const refusal = await host.accept({ ...host.parse(text), chat: "local", id, sender: "local" }).then(
      (acceptance) => (acceptance.status === "refused" ? acceptance.reason : undefined),
      (error: unknown) => messageOf(error),
    );
    if (refusal === undefined) return;
    unanswered.delete(id);
    show(refusal);
  }

  async function read(host: ChannelHost, from: Interface): Promise<void> {
    let how: "command" | "end" = "end";
    for await (const line of from) {
      const text = line.replace(/^\uFEFF/, "").trim();
      if (/^\/(exit|quit)$/i.test(text)) how = "command";
      if (how === "command" || !reading) break;
      if (text !== "") await send(host, text);
      if (interactive && reading) from.prompt(true);
    }
    if (!reading) return;
    await stop();
    // A person who leaves does not want to wait for the whole queue; a script wants its answers.
    if (interactive) return onExit(how);
    leaving = how;
    leaveIfAnswered();
  }

  async function stop(): Promise<void> {
    reading = false;
    lines?.close();
  }

  return {
    name: "console",
    async start(host) {
      reading = true;
      lines = createInterface({ input, ...(interactive && { output }), terminal: interactive, crlfDelay: Infinity });
      lines.on("SIGINT", () => onExit("interrupt"));
      if (interactive)
        show(
          "Type a message. /help lists the commands, /register admin gives this chat every tool, and /exit stops the bot.",
        );
      read(host, lines).catch((error: unknown) => host.log.error({ error: messageOf(error) }, "The console failed."));
    },
    async drain() {
      await stop();
      if (!interactive) return;
      if (unanswered.size === 0) output.write("\r\u001b[K");
      else show("Waiting for the running turn. Ctrl-C stops at once, and the turn goes on at the next start.");
    },
    stop,
    async deliver(_chat, post) {
      const { text, replyTo } = post.content as unknown as Outbound;
      show(text);
      if (replyTo && unanswered.delete(replyTo)) leaveIfAnswered();
      return post.id;
    },
    alert: async (text) => show(text),
  };
}
