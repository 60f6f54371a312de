import { randomUUID } from "node:crypto";
import type { ContentBlock, SessionUpdate, ToolCallContent } from "@agentclientprotocol/sdk";
import {
  attachedPath,
  type CallBlock,
  type CommandResult,
  type Content,
  callsOf,
  type Entry,
  type Followed,
  type Label,
  promptKey,
  textOf,
} from "@cambium/protocol";
import type { Conversation } from "./backend.ts";
import { codeBlock, describeCall, describeDiff, textContent } from "./tool-calls.ts";

/** The keys of commands that stand for a click in the editor start with this. They are no part of the thread. */
export const SILENT = "silent:";

const ABANDONED = "The reply above was abandoned, and is not part of the conversation.";
/** Each update replaces a call's content, so only the end of a running command's output is sent. */
const PROGRESS_CHARS = 4000;

export interface TranscriptOptions {
  /** Whether the editor has a place for notices outside the thread. */
  showsNotices: boolean;
  /** Whether the editor sent this input, and so shows it already. */
  isOwn(key: string): boolean;
}

/** Turns a session's items into updates. Live and replayed items take the same way, so they look alike. */
export interface Transcript {
  updatesOf(item: Followed): Promise<SessionUpdate[]>;
  /** Labels start again in each session, and a thread can move between sessions. */
  idOf(call: Label): string;
}

export function createTranscript(conversation: Conversation, { showsNotices, isOwn }: TranscriptOptions): Transcript {
  const calls = new Map<Label, { call: CallBlock; progress: string }>();
  const commandPrompts = new Set<string>();
  const idOf = (call: Label): string => `${conversation.session.id}:${call}`;
  let streamed = fresh();

  function chunk(kind: "text" | "thinking", text: string): SessionUpdate[] {
    if (text === "") return [];
    streamed[kind] += text;
    const sessionUpdate = kind === "text" ? "agent_message_chunk" : "agent_thought_chunk";
    return [{ sessionUpdate, messageId: streamed.ids[kind], content: { type: "text", text } }];
  }

  function notice(severity: "info" | "warning", text: string): SessionUpdate[] {
    return showsNotices ? [{ sessionUpdate: "notice", severity, title: text }] : aside(text);
  }

  async function blockOf(content: Content): Promise<ContentBlock> {
    if (content.type === "text") return content;
    const data = Buffer.from(await conversation.readBlob(content.blob)).toString("base64");
    return { type: "image", mimeType: content.mediaType, data };
  }

  function reply({ blocks }: Entry<"reply">): SessionUpdate[] {
    const thinking = blocks.flatMap((block) => (block.type === "thinking" ? [block.text] : [])).join("\n\n");
    const text = textOf(blocks);
    const unsent = [
      ...chunk("thinking", streamed.thinking === "" && streamed.text === "" ? thinking : ""),
      ...chunk("text", text.startsWith(streamed.text) ? text.slice(streamed.text.length) : ""),
    ];
    streamed = fresh();
    const announced = callsOf(blocks).map((call): SessionUpdate => {
      calls.set(call.label, { call, progress: "" });
      const described = describeCall(call, conversation.cwd);
      return { sessionUpdate: "tool_call", toolCallId: idOf(call.label), status: "pending", ...described };
    });
    return [...unsent, ...announced];
  }

  /** The call is described again, since a question will have shown it unmasked. */
  function callUpdate(label: Label): Extract<SessionUpdate, { sessionUpdate: "tool_call_update" }> {
    const call = calls.get(label)?.call;
    const described = call && describeCall(call, conversation.cwd);
    return { sessionUpdate: "tool_call_update", toolCallId: idOf(label), ...described };
  }

  async function result({ call: label, outcome, content, display }: Entry<"result">): Promise<SessionUpdate[]> {
    const diff = display?.diff ? describeDiff(calls.get(label)?.call, display.diff, conversation.cwd) : undefined;
    const output = await Promise.all(
      content.map(
        async (part): Promise<ToolCallContent> =>
          part.type === "text" ? textContent(codeBlock(part.text)) : { type: "content", content: await blockOf(part) },
      ),
    );
    const update = { ...callUpdate(label), ...diff, content: [...(diff?.content ?? []), ...output] };
    calls.delete(label);
    return [{ ...update, status: outcome === "ok" ? "completed" : "failed" }];
  }

  async function said(content: readonly Content[]): Promise<SessionUpdate[]> {
    const messageId = randomUUID();
    return (await Promise.all(content.map(blockOf))).map((block) => {
      const path = block.type === "text" ? attachedPath(block.text) : undefined;
      return { sessionUpdate: "user_message_chunk", messageId, content: path ? { type: "text", text: path } : block };
    });
  }

  async function updatesOf(item: Followed): Promise<SessionUpdate[]> {
    switch (item.type) {
      case "delta":
        return chunk(item.kind, item.text);
      case "discard": {
        // The protocol cannot take text back.
        const shown = streamed.text.trim() !== "";
        streamed = fresh();
        return shown ? aside(ABANDONED) : [];
      }
      case "retry":
        return notice("warning", `${item.reason} Trying again in ${Math.ceil(item.waitMs / 1000)} s.`);
      case "notice":
        return notice(item.level, item.text);
      case "input":
        return isOwn(item.key) || commandPrompts.delete(item.key) ? [] : said(item.content);
      case "command":
        return isOwn(item.key) || item.key.startsWith(SILENT) ? [] : said([{ type: "text", text: item.line }]);
      case "command_end":
        if (item.prompt) commandPrompts.add(promptKey(item.key));
        return item.key.startsWith(SILENT) ? [] : message(commandText(item));
      case "reply":
        return reply(item);
      case "call_start":
        return [{ ...callUpdate(item.call), status: "in_progress", content: [] }];
      case "progress": {
        const running = calls.get(item.call);
        if (!running) return [];
        running.progress = (running.progress + item.text).slice(-PROGRESS_CHARS).toWellFormed();
        const content = [textContent(codeBlock(running.progress))];
        return [{ sessionUpdate: "tool_call_update", toolCallId: idOf(item.call), content }];
      }
      case "result":
        return result(item);
      case "turn_end": {
        streamed = fresh();
        // The failure of the editor's own prompt is that request's error.
        const told = item.status === "cancelled" || (item.error && item.keys.some(isOwn));
        return item.reason && !told ? aside(item.reason) : [];
      }
      default:
        return [];
    }
  }

  return { updatesOf, idOf };
}

function fresh(): { text: string; thinking: string; ids: Record<"text" | "thinking", string> } {
  return { text: "", thinking: "", ids: { text: randomUUID(), thinking: randomUUID() } };
}

/** The blank lines are for editors that join all chunks of a turn. */
function message(markdown: string): SessionUpdate[] {
  if (markdown === "") return [];
  const content = { type: "text" as const, text: `\n\n${markdown}\n\n` };
  return [{ sessionUpdate: "agent_message_chunk", messageId: randomUUID(), content }];
}

/** Cambium's own word, set apart from the model's. */
function aside(text: string): SessionUpdate[] {
  return message(literal(text).replace(/^/gm, "> "));
}

function literal(text: string): string {
  return text.includes("\n") ? codeBlock(text) : text.replace(/[\\`*_[\]<]/g, "\\$&");
}

function commandText({ text, display, choices = [] }: CommandResult): string {
  const offered = choices.map(({ label, line }) => `- ${literal(label)}: ${literal(line)}`).join("\n");
  return [literal(text), display?.diff && codeBlock(display.diff, "diff"), offered].filter(Boolean).join("\n\n");
}
