import { Refusal } from "../wires/refusal.ts";
import type { Settings } from "./options.ts";
import type { RecordedRequest } from "./request.ts";
import type { Reply, Step } from "./script.ts";

/** A request that waits for its reply. */
export interface PendingRequest {
  request: RecordedRequest;
  reply(reply: string | Reply): void;
}

/** Decides who answers each accepted request: the script, or a caller of `next`. */
export interface Director {
  replyTo(request: RecordedRequest): Promise<Reply>;
  enqueue(...steps: Step[]): void;
  next(): Promise<PendingRequest>;
  remaining(): number;
  close(): void;
}

export function createDirector({ script = [], manual }: Settings): Director {
  const steps = typeof script === "function" ? [] : [...script];
  const standing = typeof script === "function" ? script : undefined;
  const unclaimed: PendingRequest[] = [];
  const takers: PromiseWithResolvers<PendingRequest>[] = [];

  function byHand(request: RecordedRequest): Promise<string | Reply> {
    const taker = takers.shift();
    if (!taker && !manual) {
      const last = JSON.stringify(request.lastText.slice(-200));
      throw new Refusal(`The test script has no reply for request ${request.index + 1}, which ends with ${last}.`);
    }
    return new Promise((reply) => (taker ? taker.resolve({ request, reply }) : unclaimed.push({ request, reply })));
  }

  return {
    async replyTo(request) {
      const step = steps.shift() ?? standing ?? byHand;
      const reply = typeof step === "function" ? await step(request) : step;
      return typeof reply === "string" ? { text: reply } : reply;
    },
    enqueue: (...added) => void steps.push(...added),
    async next() {
      while (unclaimed[0]?.request.aborted) unclaimed.shift();
      const taker = Promise.withResolvers<PendingRequest>();
      const waiting = unclaimed.shift();
      if (waiting) return waiting;
      takers.push(taker);
      return taker.promise;
    },
    remaining: () => steps.length,
    close() {
      for (const { reject } of takers.splice(0)) reject(new Error("The model server closed before a request came."));
    },
  };
}
