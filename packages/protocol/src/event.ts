import type { CommandResult } from "./command.ts";
import { callsOf, type Label, textOf } from "./content.ts";
import type { CallOutcome, Edit, Entry, TurnEnd } from "./entry.ts";
import type { Question } from "./gate.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Followed } from "./session.ts";
import type { Display } from "./tool.ts";
import type { Transient } from "./transient.ts";
import { UNKNOWN_USAGE } from "./usage.ts";

/** How a turn or a command ended. */
export interface ResultEvent extends Omit<TurnEnd, "type" | "keys">, Pick<CommandResult, "choices" | "switchTo"> {
  type: "result";
  /** The session's key, or its id when it has none. */
  session: string;
  /** What a slash command returned for programs. */
  data?: Json;
}

/** The public, stable form of what happens in a session: the lines of `--output json` and the SDK's events. */
export type SessionEvent =
  | { type: "message"; text: string }
  | { type: "tool_call"; id: Label; name: string; arguments: JsonObject }
  | {
      type: "tool_result";
      id: Label;
      name: string;
      ok: boolean;
      outcome: CallOutcome;
      text: string;
      display?: Display;
      /** For a refusal, the flag or setting that would allow the call. */
      hint?: string;
    }
  | ({ type: "approval_request" } & Question)
  | { type: "context_edit"; reason: string; ids: Label[]; tokens?: Edit["tokens"] }
  | ResultEvent
  | Transient;

export function eventsOf(item: Followed, session: string): SessionEvent[] {
  if (!("cursor" in item)) return [item];
  switch (item.type) {
    case "reply": {
      const text = textOf(item.blocks);
      const calls = callsOf(item.blocks).map(
        (call): SessionEvent => ({ type: "tool_call", id: call.label, name: call.name, arguments: call.arguments }),
      );
      return text.trim() === "" ? calls : [{ type: "message", text }, ...calls];
    }
    case "result": {
      const { call: id, name, outcome, display, refusal } = item;
      const extras = { ...(display && { display }), ...(refusal?.hint && { hint: refusal.hint }) };
      return [{ type: "tool_result", id, ok: outcome === "ok", text: textOf(item.content), name, outcome, ...extras }];
    }
    case "question":
      return [{ ...withoutMeta(item), type: "approval_request" }];
    case "edit": {
      const { reason, changes, tokens } = item;
      return [
        { type: "context_edit", reason, ids: changes.flatMap(({ targets }) => targets), ...(tokens && { tokens }) },
      ];
    }
    case "turn_end":
      return [resultEventOf(item, session)];
    case "command_end":
      if (!item.prompt) return [resultEventOf(item, session)];
      return item.text === "" ? [] : [{ type: "notice", level: "info", text: item.text }];
    default:
      return [];
  }
}

export function resultEventOf(end: Entry<"turn_end" | "command_end">, session: string): ResultEvent {
  if (end.type === "turn_end") {
    const { type: _type, keys: _keys, status, text, ...rest } = withoutMeta(end);
    return { type: "result", status, text, session, ...rest };
  }
  const status = end.ok !== false ? "done" : end.incomplete ? "incomplete" : "failed";
  const { text, usage = UNKNOWN_USAGE, data, choices, switchTo } = end;
  return { type: "result", status, text, session, usage, refused: 0, data, choices, switchTo };
}

/** The key of the message that the command with this key sends. */
export function promptKey(key: string): string {
  return `${key}:prompt`;
}

/** Whether this is the end of the turn or command that took the input with that key. */
export function concludes(item: Followed, key: string): item is Entry<"turn_end" | "command_end"> {
  if (item.type === "turn_end") return item.keys.includes(key) || item.keys.includes(promptKey(key));
  return item.type === "command_end" && item.key === key && !item.prompt;
}

function withoutMeta<T extends Entry>(entry: T): Omit<T, "id" | "parent" | "cursor" | "at"> {
  const { id: _id, parent: _parent, cursor: _cursor, at: _at, ...body } = entry;
  return body;
}
