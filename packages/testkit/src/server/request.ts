import type { IncomingHttpHeaders } from "node:http";
import type { JsonObject } from "@cambium/protocol";

export const WIRES = ["anthropic", "responses", "chat", "ollama"] as const;
export type Wire = (typeof WIRES)[number];

export interface SeenTool {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface SeenCall {
  id: string;
  name: string;
  arguments: JsonObject;
}

export interface SeenResult {
  id: string;
  /** The tool that was called. */
  name: string;
  text: string;
}

/** One user message, one reply of the model, or one tool result. */
export interface SeenMessage {
  role: "user" | "assistant" | "tool" | "system";
  /** Its text blocks, joined by newlines. */
  text: string;
  /** The text of each piece of reasoning that was sent back. */
  thinking: string[];
  images: number;
  calls: SeenCall[];
  /** The call that a `tool` message answers. */
  callId?: string;
}

/** A request as it reads on any wire. */
export interface Prompt {
  model: string;
  stream: boolean;
  maxTokens: number | undefined;
  system: string;
  tools: SeenTool[];
  messages: SeenMessage[];
}

export interface TokenUsage {
  /** The whole prompt, cached or not. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface RecordedRequest extends Prompt {
  /** Its place in `server.requests`. */
  index: number;
  wire: Wire;
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: JsonObject;
  /** Every call and every result in the history, oldest first. */
  calls: SeenCall[];
  results: SeenResult[];
  /** The text of all messages and results, without the system prompt. */
  text: string;
  /** The text of everything after the model's last reply. */
  lastText: string;
  /** Whether it begins with the whole of the last accepted request, cache markers aside. True for the first. */
  extendsPrevious: boolean;
  /** Where it departs from that request, when it does. */
  divergence?: string;
  /** As the server counted it, whatever the script reported. */
  usage: TokenUsage;
  /** Ollama only: the prompt was longer than `num_ctx`, and its start was dropped without a word. */
  truncated: boolean;
  /** Why it was turned away. A refused request takes no step from the script. */
  refusal?: string;
  /** The client hung up before the reply was complete. */
  aborted: boolean;
}

export function seenMessage(role: SeenMessage["role"], fields: Partial<SeenMessage> = {}): SeenMessage {
  return { role, text: "", thinking: [], images: 0, calls: [], ...fields };
}

export function digestPrompt({ messages }: Prompt): Pick<RecordedRequest, "calls" | "results" | "text" | "lastText"> {
  const names = new Map<string, string>();
  const results: SeenResult[] = [];
  for (const { calls, callId, text } of messages) {
    for (const call of calls) names.set(call.id, call.name);
    if (callId !== undefined) results.push({ id: callId, name: names.get(callId) ?? "", text });
  }
  const fresh = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return {
    calls: messages.flatMap(({ calls }) => calls),
    results,
    text: joinText(messages),
    lastText: joinText(fresh),
  };
}

export function joinText(parts: readonly { text?: string | undefined }[]): string {
  return parts.flatMap(({ text }) => (text ? [text] : [])).join("\n");
}
