import type { BlobId, Json, ModelBlock, ModelRequest, StopReason, ToolSpec, Usage } from "@cambium/protocol";
import type { Wire } from "../catalog.ts";
import type { Traits } from "../models/table.ts";
import type { Exchange } from "../transport/exchange.ts";

/** A request with every setting decided, ready to be spelt for a wire. */
export interface Plan
  extends Pick<ModelRequest, "session" | "model" | "system" | "messages" | "thinking" | "readBlob"> {
  /** Under their wire names, with schemas that the provider accepts. */
  tools: readonly ToolSpec[];
  traits: Traits;
  maxTokens: number | undefined;
  temperature: number | undefined;
  effort: string | undefined;
  search: boolean;
  cacheTtl: "5m" | "1h";
  /** Optional fields that this endpoint has refused. */
  refusedFields: ReadonlySet<string>;
  refusedImages: ReadonlySet<BlobId>;
}

/** Where a decoder reports as it goes, so that the usage of a stream that breaks is not lost. */
export interface Sink {
  delta(kind: "text" | "thinking", text: string): void;
  rawUsage?: Json;
}

export interface Decoded {
  blocks: ModelBlock[];
  stop: StopReason;
  /** With a cost only when the provider states one. */
  usage: Usage;
  /** Reasoning that is billed as output but left out of the output count. */
  uncountedTokens?: number;
}

export interface ListedModel extends Traits {
  id: string;
}

export interface Adapter {
  encode(plan: Plan): Promise<Buffer>;
  send(body: Buffer, exchange: Exchange, sink: Sink): Promise<Decoded>;
  list(exchange: Exchange): Promise<ListedModel[]>;
  /** Asks the server about a model, for a wire that cannot be used well without knowing. */
  discover?(model: string, exchange: Exchange): Promise<Traits>;
}

const LOADERS: Record<Wire, () => Promise<{ adapter: Adapter }>> = {
  anthropic: () => import("./anthropic.ts"),
  responses: () => import("./responses.ts"),
  chat: () => import("./chat.ts"),
  ollama: () => import("./ollama.ts"),
  debug: () => import("./debug.ts"),
};
const loaded: Partial<Record<Wire, Adapter>> = {};

export async function loadAdapter(wire: Wire): Promise<Adapter> {
  loaded[wire] ??= (await LOADERS[wire]()).adapter;
  return loaded[wire];
}
