import type { Json, JsonObject } from "./json.ts";

/**
 * The name by which a model or a person refers to part of a conversation: `u3` is an input, `m4` a reply,
 * `r12` a call with its result, `n5` a note. Numbers only grow within a session, also after a rewind.
 */
export type Label = string;

/** The SHA-256, in hex, of bytes kept in the journal's blob store. */
export type BlobId = string;

export interface TextBlock {
  type: "text";
  text: string;
}

export interface ImageBlock {
  type: "image";
  mediaType: string;
  blob: BlobId;
}

/** What a person or a tool can put before the model. */
export type Content = TextBlock | ImageBlock;

/** An image before it is stored. */
export interface Image {
  mediaType: string;
  bytes: Uint8Array;
}

/** `data` is private to the adapter that wrote it, and is replayed only to the model that made the reply. */
interface ProviderData {
  data?: Json;
}

export interface ProseBlock extends TextBlock, ProviderData {}

/** Reasoning. Providers sign it against everything before it, so the view drops it from the point of any edit on. */
export interface ThinkingBlock extends ProviderData {
  type: "thinking";
  text: string;
}

/** Something only its provider understands, such as a search that it ran itself. */
export interface OpaqueBlock {
  type: "opaque";
  data: Json;
}

export interface Call extends ProviderData {
  type: "call";
  /** The provider's id. It may be empty, repeated or illegal elsewhere; `label` is what identifies a call. */
  id: string;
  name: string;
  /** Always a valid object: `{}` when what the model sent could not be parsed. */
  arguments: JsonObject;
  /** Why the call must not run, such as arguments that were cut off. */
  invalid?: string;
}

export interface CallBlock extends Call {
  label: Label;
}

/** A reply's parts as an adapter returns them, before calls are labelled. */
export type ModelBlock = ProseBlock | ThinkingBlock | OpaqueBlock | Call;
export type ReplyBlock = ProseBlock | ThinkingBlock | OpaqueBlock | CallBlock;

/** The visible text of some blocks. */
export function textOf(blocks: readonly (Content | ModelBlock)[]): string {
  return blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("");
}

export function callsOf(blocks: readonly ReplyBlock[]): CallBlock[] {
  return blocks.filter((block) => block.type === "call");
}
