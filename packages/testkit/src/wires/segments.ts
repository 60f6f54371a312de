// Reading for the wires whose prompt is a list of tools and a flat list of messages.
import type { Segment } from "../server/prefix.ts";
import { joinText, type Prompt, type SeenMessage } from "../server/request.ts";

export function toolSegments(tools: readonly object[] | null | undefined): Segment[] {
  return (tools ?? []).map((tool, index) => {
    const json = JSON.stringify(tool);
    return { path: `tools[${index}]`, json, text: json };
  });
}

export function messageSegment(path: string, sent: object, { text, thinking, calls, images }: SeenMessage): Segment {
  const spoken = calls.map((call) => call.name + JSON.stringify(call.arguments));
  return { path, json: JSON.stringify(sent), text: [text, ...thinking, ...spoken].join(""), images };
}

/** The system messages that open a conversation are its system prompt. */
export function splitSystem(all: readonly SeenMessage[]): Pick<Prompt, "system" | "messages"> {
  const first = all.findIndex(({ role }) => role !== "system");
  const count = first < 0 ? all.length : first;
  return { system: joinText(all.slice(0, count)), messages: all.slice(count) };
}
