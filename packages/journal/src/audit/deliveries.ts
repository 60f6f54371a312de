import { messageOf, randomId } from "@cambium/protocol";
import { sha256 } from "./frames.ts";
import type { Scrub } from "./observer.ts";
import type { Digest, RecordBody } from "./records.ts";
import type { Sink } from "./stream.ts";

export interface DeliveryStart {
  /** `null` for a post that no conversation caused. */
  session: string | null;
  /** The id of the `turn_start` entry, where there is one. */
  turn?: string | null;
  door: string;
  destination: string;
  action?: "send" | "edit";
  /** The text as it was generated, before the door split, masked or formatted it. */
  text: string;
}

/** None of these throws, so recording can never cause a post to be sent again. */
export interface Delivery {
  /** One part as it was posted, with the id that the destination gave it. Without one it is unconfirmed. */
  posted(text: string, receipt: string | undefined): void;
  end(): void;
  fail(error: unknown): void;
}

/** Only hashes are kept: they show what was posted without holding another copy of it. */
export function recordDelivery(sink: Sink | undefined, start: DeliveryStart, scrub: Scrub): Delivery {
  const { turn = null, door, destination, action = "send", text } = start;
  const [delivery, began] = [randomId(4), Date.now()];
  const posted: Digest[] = [];
  const receipts: string[] = [];

  function write(body: RecordBody): void {
    sink?.add({ at: Date.now(), turn }, () => body);
    sink?.flush();
  }
  function finish(error?: { name: string; message: string }): void {
    const confirmed = posted.length > 0 && receipts.length === posted.length;
    const status = error ? "failed" : confirmed ? "confirmed" : "unconfirmed";
    write({ kind: "delivery_end", delivery, status, ms: Date.now() - began, receipts, posted, error });
  }

  write({ kind: "delivery_start", delivery, door, destination: scrub(destination), action, generated: digestOf(text) });
  return {
    posted(part, receipt) {
      posted.push(digestOf(part));
      if (receipt) receipts.push(receipt);
    },
    end: () => finish(),
    fail: (error) => finish({ name: error instanceof Error ? error.name : "Error", message: scrub(messageOf(error)) }),
  };
}

function digestOf(text: string): Digest {
  return { sha256: sha256(text), bytes: Buffer.byteLength(text) };
}
