import { asJobLimit } from "./describe.ts";
import type { Budget } from "./options.ts";

/** What a conversation may do at this moment. Its jobs follow it. */
export interface Standing {
  mode: string;
  planning: boolean;
  dryRun: boolean;
}

/** The pipe between a program and its worker carries limits only. All that is said goes through the journal. */
export type FromWorker =
  { type: "ready" } | { type: "charge"; tokens: number; costUsd: number | null } | { type: "check" };

export type ToWorker = { type: "checked"; standing: Standing; exhausted: string | undefined } | { type: "stop" };

/** Why a worker has to end early. */
export type Halt =
  | { by: "person"; sender: string }
  /** The program that started it is closing, or has died. */
  | { by: "closing" | "death" };

export interface Channel {
  connected: boolean;
  send?(message: FromWorker, callback: () => void): unknown;
  on(event: "message", listener: (message: ToWorker) => void): unknown;
  on(event: "disconnect", listener: () => void): unknown;
}

/** A worker's end of the pipe. */
export interface Link {
  /** Aborts with a `Halt` as its reason. */
  halted: AbortSignal;
  halt(why: Halt): void;
  /** Says that the worker holds its job's lock. */
  ready(): void;
  /** The attempt's own limits together with the program's, as of the last `check`. */
  budget: Budget;
  /** Rejects once the worker is halted. */
  check(): Promise<Standing>;
}

export function openLink(channel: Channel, own: Budget): Link {
  const controller = new AbortController();
  const checks: PromiseWithResolvers<Standing>[] = [];
  let exhausted: string | undefined;
  // A send fails only when the program is gone, which `disconnect` reports.
  const send = (message: FromWorker): void => void channel.send?.(message, () => {});

  function halt(why: Halt): void {
    controller.abort(why);
    for (const check of checks.splice(0)) check.reject(new Error("The job was stopped."));
  }

  channel.on("message", (message) => {
    if (message.type === "stop") return halt({ by: "closing" });
    exhausted = message.exhausted;
    checks.shift()?.resolve(message.standing);
  });
  channel.on("disconnect", () => halt({ by: "death" }));
  if (!channel.connected) halt({ by: "death" });

  return {
    halted: controller.signal,
    halt,
    ready: () => send({ type: "ready" }),
    budget: {
      charge(tokens, costUsd) {
        own.charge(tokens, costUsd);
        send({ type: "charge", tokens, costUsd });
      },
      exhausted: () => asJobLimit(own.exhausted(), "doer") ?? exhausted,
    },
    async check() {
      if (controller.signal.aborted) throw new Error("The job was stopped.");
      const check = Promise.withResolvers<Standing>();
      checks.push(check);
      send({ type: "check" });
      return check.promise;
    },
  };
}
