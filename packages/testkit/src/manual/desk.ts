import { CambiumError } from "@cambium/protocol";
import type { PendingRequest } from "../server/director.ts";
import type { RecordedRequest } from "../server/request.ts";
import type { Reply } from "../server/script.ts";
import type { ModelServer } from "../server/server.ts";
import { waitFor } from "../wait.ts";
import { describeRequest } from "./transcript.ts";

/** Puts waiting requests before one reader, one at a time, and remembers what that reader has seen. */
export interface Desk {
  show(options: { waitMs: number; full: boolean }): Promise<string>;
  answer(reply: Reply): void;
}

export function createDesk(server: ModelServer): Desk {
  const waiting: PendingRequest[] = [];
  let shown: PendingRequest | undefined;
  let answered: RecordedRequest | undefined;
  let refusalsTold = 0;

  async function collect(): Promise<void> {
    for (;;) waiting.push(await server.next());
  }
  // It ends when the server closes.
  collect().catch(() => {});
  const oldest = (): PendingRequest | undefined => waiting.find(({ request }) => !request.aborted);

  return {
    async show({ waitMs, full }) {
      await waitFor(() => oldest() ?? server.refusals.length > refusalsTold, { timeoutMs: waitMs }).catch(() => {});
      const refusals = server.refusals.slice(refusalsTold).map((reason) => `=== refused: ${reason}`);
      refusalsTold += refusals.length;
      shown = oldest();
      const body = shown ? describeRequest(shown.request, full ? undefined : answered) : "No request is waiting.";
      return [...refusals, body].join("\n");
    },
    answer(reply) {
      const pending = shown;
      if (!pending) throw new CambiumError("failed", 'There is no request to answer. Read one with "next" first.');
      shown = undefined;
      waiting.splice(waiting.indexOf(pending), 1);
      if (pending.request.aborted) {
        throw new CambiumError("failed", `Request ${pending.request.index + 1} was cancelled. Read on with "next".`);
      }
      answered = pending.request;
      pending.reply(reply);
    },
  };
}
