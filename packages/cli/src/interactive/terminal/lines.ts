import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { printable } from "@cambium/protocol";
import { printableLine } from "../../printable-line.ts";
import { wantsColour } from "../text/style.ts";
import { matches, numbersOf } from "./dialogs.ts";
import { watchForEnd } from "./ending.ts";
import { awaitPrompt } from "./prompting.ts";
import type { Client, Streams, Terminal } from "./terminal.ts";

/** Lines that come closer together than this were pasted. */
const BURST_MS = 30;

/** For a terminal that cannot move its cursor, and for output that is piped: nothing is ever redrawn. */
export function openLineTerminal(streams: Streams): Terminal {
  const { stdin, stdout, env } = streams;
  const left = Promise.withResolvers<number>();
  const closing = new AbortController();
  const styled = wantsColour(env, stdout.isTTY) ? (row: string): string => row : stripVTControlCharacters;
  const waiting: ((line: string) => void)[] = [];
  const early: string[] = [];
  let burst: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  let client: Client | undefined;
  let prompted = false;

  function print(rows: readonly string[]): void {
    if (rows.length === 0) return;
    stdout.write(`${prompted ? "\n" : ""}${rows.map(styled).join("\n")}\n`);
    prompted = false;
  }

  function prompt(): void {
    if (prompted || closing.signal.aborted || (waiting.length === 0 && (!client || client.busy))) return;
    stdout.write(waiting.length > 0 ? "? " : "\n> ");
    prompted = true;
  }

  function deliver(): void {
    const text = burst.join("\n");
    burst = [];
    prompted = false;
    if (waiting.length > 0) waiting.at(-1)?.(text.trim());
    else if (text.trim() === "") prompt();
    else if (client) client.send(text, "steer");
    else early.push(text);
  }

  function nextLine(signal?: AbortSignal): Promise<string | undefined> {
    return awaitPrompt<(line: string) => void, string>(
      waiting,
      (settle) => settle,
      [closing.signal, signal],
      terminal.redraw,
    );
  }

  const reader = createInterface({ input: stdin, terminal: false }).on("line", (line) => {
    clearTimeout(timer);
    burst.push(line.replace(/\\$/, ""));
    if (!line.endsWith("\\")) timer = setTimeout(deliver, BURST_MS);
  });
  const unwatch = watchForEnd(streams, (code, signal) => {
    if (signal !== "SIGINT" || !client?.busy) return terminal.leave(code);
    client.interrupt();
    client.disconnect();
  });

  const terminal: Terminal = {
    get columns() {
      return stdout.columns || 80;
    },
    left: left.promise,
    leave(code) {
      left.resolve(code);
      closing.abort();
    },
    print,
    redraw: () => void setImmediate(prompt),
    bell: () => void (stdout.isTTY && stdout.write("\x07")),
    async choose(choice) {
      const { title, options, signal } = choice;
      const numbers = numbersOf(choice);
      const rows = options.map(
        ({ label, key }, at) =>
          `  ${numbers[at] ? `${numbers[at]}.` : "-"} ${printableLine(label, 300)}${key ? ` (${key})` : ""}`,
      );
      print([printableLine(title, 200), ...rows]);
      for (;;) {
        const line = await nextLine(signal);
        if (!line) return undefined;
        const keyed = options.findIndex(({ key }) => key === line.toLowerCase());
        const found = keyed >= 0 ? [keyed] : matches(choice, line);
        if (found.length === 1 || numbers.includes(line)) return found[0];
        print(["Type one of the numbers, words that only one choice has, or nothing to cancel."]);
      }
    },
    async ask({ title, secret, signal }) {
      print([printable(title) + (secret ? " (It will be visible as you type.)" : "")]);
      return nextLine(signal);
    },
    restoreDraft: (text) => print([`Not sent: ${printable(text)}`]),
    attach(attached) {
      client = attached;
      if (!attached) return;
      for (const text of early.splice(0)) attached.send(text, "queue");
      prompt();
    },
    close() {
      terminal.leave(0);
      clearTimeout(timer);
      reader.close();
      unwatch();
      if (prompted) stdout.write("\n");
      prompted = false;
    },
  };
  return terminal;
}
