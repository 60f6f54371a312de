import type { BlobId } from "@cambium/protocol";
import type { Traits } from "../models/table.ts";

/** What an endpoint's refusals have taught about one model. It lasts as long as the provider does. */
export interface Lessons {
  /** How many corrections have been made. */
  count: number;
  traits: Traits;
  fields: Set<string>;
  images: Set<BlobId>;
  /** Wire names. */
  tools: Set<string>;
}

export function noLessons(): Lessons {
  return { count: 0, traits: {}, fields: new Set(), images: new Set(), tools: new Set() };
}
