import {
  type CallBlock,
  callsOf,
  type Entry,
  type Followed,
  type Label,
  promptKey,
  textOf,
  wordsOf,
} from "@cambium/protocol";
import type { Terminal } from "../terminal/terminal.ts";
import { hang } from "../text/cells.ts";
import { type MarkdownStream, markdownStream } from "../text/markdown.ts";
import { green } from "../text/style.ts";
import { answerRows, attachmentRows, endRows, inputRows, noticeRows, resultRows, typedAs } from "./blocks.ts";
import { commandRows } from "./command-output.ts";

/** Shift-Tab's command. The status line shows what it did. */
export const CYCLE_MODE = "/permissions mode next";

/** Writes what happens in a session to the scrollback, the same way live and on resume. */
export interface Transcript {
  take(item: Followed): Promise<void>;
  /** Prints rows that are no entry's, after a blank one. */
  block(rows: readonly string[]): void;
  notice(level: "info" | "warning" | "error", text: string): void;
  /** The end of a reply that is still arriving. */
  unfinished(): string[];
  /** Whether the last rows are a call's, which the next call follows without a gap. */
  readonly amongCalls: boolean;
}

export function createTranscript(terminal: Pick<Terminal, "print" | "columns">): Transcript {
  const calls = new Map<Label, CallBlock>();
  const commands = new Map<string, string>();
  let reply: { stream: MarkdownStream; text: string; marked: boolean } | undefined;
  /** What the last rows belong to. Rows of the same thing follow without a gap. */
  let last: string | undefined;
  let shownDiff: string | undefined;
  let startedAt = 0;

  function block(rows: readonly string[], owner?: string): void {
    if (rows.length === 0) return;
    terminal.print(owner !== undefined && owner === last ? rows : ["", ...rows]);
    last = owner;
  }

  const notice: Transcript["notice"] = (level, text) => block(noticeRows(level, text, terminal.columns));
  const marked = (rows: readonly string[]): string[] => hang(reply?.marked ? "  " : green("● "), rows);

  function showProse(rows: readonly string[]): void {
    if (!reply || rows.length === 0) return;
    if (!reply.marked) last = undefined;
    block(marked(rows), "prose");
    reply.marked = true;
  }

  async function writeProse(text: string): Promise<void> {
    reply ??= { stream: markdownStream(() => Math.max(2, terminal.columns - 2)), text: "", marked: false };
    reply.text += text;
    showProse(await reply.stream.write(text));
  }

  async function endProse(): Promise<void> {
    showProse((await reply?.stream.end()) ?? []);
    reply = undefined;
  }

  async function takeReply({ blocks }: Entry<"reply">): Promise<void> {
    const [text, streamed] = [textOf(blocks), reply?.text ?? ""];
    if (text.startsWith(streamed)) await writeProse(text.slice(streamed.length));
    await endProse();
    for (const call of callsOf(blocks)) calls.set(call.label, call);
  }

  function takeCommandEnd(end: Entry<"command_end">): void {
    const line = commands.get(end.key);
    commands.delete(end.key);

    if (line !== CYCLE_MODE || end.ok === false) block(commandRows(end, terminal.columns), end.key);
  }

  async function take(item: Followed): Promise<void> {
    const width = terminal.columns;
    switch (item.type) {
      case "delta":
        return item.kind === "text" ? writeProse(item.text) : undefined;
      case "discard":
        if (reply?.marked) notice("info", "The reply above broke off and is not part of the conversation.");
        reply = undefined;
        return;
      case "reply":
        return takeReply(item);
      case "notice":
        return notice(item.level, item.text);
      case "turn_start":
        startedAt = item.at;
        return;
      case "input":
        // The command that wrote this message is shown in its place.
        if (item.key.endsWith(promptKey(""))) return;
        return block([...inputRows(wordsOf(item.content), item.origin, width), ...attachmentRows(item.content, width)]);
      case "result": {
        const rows = resultRows(item, calls.get(item.call), width, item.display?.diff === shownDiff);
        calls.delete(item.call);
        return block(rows, "calls");
      }
      case "question":
        shownDiff = item.preview?.diff;
        return;
      case "answer":
        return block(answerRows(item, width), "calls");
      case "turn_end":
        await endProse();
        return block(endRows(item, startedAt > 0 ? item.at - startedAt : 0, width));
      case "command":
        commands.set(item.key, item.line);
        return item.line === CYCLE_MODE
          ? undefined
          : block(inputRows(typedAs(item.line), item.origin, width), item.key);
      case "command_end":
        return takeCommandEnd(item);
    }
  }

  return {
    take,
    block,
    notice,
    get amongCalls() {
      return last === "calls";
    },
    unfinished() {
      const rows = marked(reply?.stream.unfinished() ?? []);
      return rows.length > 0 && !reply?.marked ? ["", ...rows] : rows;
    },
  };
}
