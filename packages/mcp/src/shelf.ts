import { createSequence } from "@cambium/protocol";
import type * as z from "zod";
import type { Shelf } from "./options.ts";

export function memoryShelf(): Shelf {
  const texts = new Map<string, string>();
  const queue = createSequence();
  return {
    read: (key) => texts.get(key),
    write: async (key, text) => void texts.set(key, text),
    lock: (_key, work) => queue.run(work),
  };
}

/** All that is shelved can be had again from the server, so a damaged record counts as none. */
export function readRecord<Value>(shelf: Shelf, key: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(shelf.read(key) ?? ""));
  } catch {
    return undefined;
  }
}
