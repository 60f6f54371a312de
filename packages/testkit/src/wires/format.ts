import type { Json, JsonObject } from "@cambium/protocol";
import type { Prefix, Segment } from "../server/prefix.ts";
import type { Prompt, TokenUsage } from "../server/request.ts";
import type { Reply } from "../server/script.ts";
import type { Problem } from "./refusal.ts";

/** Habits of particular hosts of the chat completions wire. */
export const DIALECTS = ["moonshot", "gemini", "mistral", "no_max_tokens", "no_max_completion_tokens"] as const;
export type Dialect = (typeof DIALECTS)[number];

/** What the server knows when it judges and answers one request. */
export interface Circumstances {
  prefixes: readonly Prefix[];
  window: number;
  dialects: ReadonlySet<Dialect>;
  /** A reply has stopped with `pause`, so a request may end on the model's own words. */
  paused: boolean;
  /** Whether a replayed recording held this signature, which the server has no way to verify. */
  replayed(signature: string): boolean;
}

/** A scripted reply with its blanks filled in. */
export interface Answer extends Pick<Reply, "text" | "thinking" | "redactedThinking"> {
  /** Unique to this reply; ids are made from it. */
  serial: string;
  calls: { id: string | undefined; name: string; json: string }[];
  stop: NonNullable<Reply["stop"]>;
  usage: TokenUsage | undefined;
}

export interface Frame {
  data: JsonObject | string;
  /** It carries a fragment of content; faults count these. */
  content?: boolean;
}

/** One reply in both of its forms. */
export interface Rendering {
  frames: Frame[];
  whole: JsonObject;
}

export interface Reading {
  prompt: Prompt;
  segments: Segment[];
  /** The number of tokens beyond which the server drops part of the prompt instead of refusing it. */
  truncatesAt?: number;
  /** Throws a `Refusal` where the real service would. */
  check(circumstances: Circumstances): void;
  render(answer: Answer, circumstances: Circumstances): Rendering;
}

export interface WireFormat {
  contentType: string;
  /** Throws a `Refusal` when the body has the wrong shape. */
  read(body: JsonObject): Reading;
  encode(data: Frame["data"]): string;
  errorBody(problem: Problem): Json;
  streamError(problem: Problem): JsonObject[];
}

/** Cuts text into up to four pieces, never inside a character. */
export function fragments(text: string | undefined): string[] {
  const characters = [...(text ?? "")];
  const size = Math.ceil(characters.length / 4);
  const pieces: string[] = [];
  for (let at = 0; at < characters.length; at += size) pieces.push(characters.slice(at, at + size).join(""));
  return pieces;
}

export function payloadOf(data: Frame["data"]): string {
  return typeof data === "string" ? data : JSON.stringify(data);
}

export function dataEvent(data: Frame["data"]): string {
  return `data: ${payloadOf(data)}\n\n`;
}

/** An event named after the `type` of its payload. */
export function namedEvent(data: Frame["data"]): string {
  const type = (typeof data === "string" ? parseObject(data) : data)?.type;
  return (typeof type === "string" ? `event: ${type}\n` : "") + dataEvent(data);
}

export function parseObject(json: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}
