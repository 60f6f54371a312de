import { eventsOf, type Followed, type JsonObject, textOf } from "@cambium/protocol";
import { errnoFor, type Frame } from "./frames.ts";

const KEY_PREFIX = "socket:";

/** The idempotency key of a `send`. */
export function keyOf(run: string): string {
  return KEY_PREFIX + run;
}

/** Turns what happens in a session into frames. Give it every item in order: that is how it knows the run. */
export function createFramer(session: string): (item: Followed) => Frame[] {
  let run: string | undefined;
  return (item) => {
    if (item.type === "turn_start")
      run = item.key.startsWith(KEY_PREFIX) ? item.key.slice(KEY_PREFIX.length) : item.key;
    const stamp = { session, run, ...("cursor" in item && { cursor: item.cursor }) };
    if (item.type === "turn_end") run = undefined;
    return bodiesOf(item, session).map(({ type, ...body }) => ({ type, ...stamp, ...body }));
  };
}

function bodiesOf(item: Followed, session: string): Frame[] {
  if (item.type === "turn_start") return [{ type: "start" }];
  if (item.type === "input") return [{ type: "message", role: "user", text: textOf(item.content) }];
  if (item.type === "turn_end") {
    const { status, text, reason, usage, error } = item;
    const failure = status === "failed" ? [{ type: "error", code: errnoFor(error?.code), message: reason }] : [];
    return [...failure, { type: "done", status, text, reason, usage: { ...usage } }];
  }
  return eventsOf(item, session).flatMap((event): Frame[] => {
    switch (event.type) {
      case "delta":
        return event.kind === "text" ? [{ type: "delta", text: event.text }] : [];
      case "message":
        return [{ ...event, role: "assistant" }];
      case "tool_call":
      case "discard":
      case "notice":
        return [event];
      case "tool_result": {
        const { type, id, name, ok, outcome, text } = event;
        return [{ type, id, name, ok, outcome, text }];
      }
      case "approval_request": {
        const { type, question, call, name, reason } = event;
        return [{ type, id: question, call, name, arguments: event.arguments, reason }];
      }
      default:
        return [];
    }
  });
}

/** A frame as a line of `messages.jsonl`, if it is part of the conversation. */
export function messageOfFrame({ type, run = "", role, text = "", id, name, ...rest }: Frame): JsonObject | undefined {
  if (type === "message") return { role: String(role), run, content: text };
  const call = { id: String(id), name: String(name) };
  if (type === "tool_call") return { role: "assistant", run, tool_call: { ...call, arguments: rest.arguments ?? {} } };
  return type === "tool_result" ? { role: "tool", run, ...call, ok: rest.ok === true, content: text } : undefined;
}
