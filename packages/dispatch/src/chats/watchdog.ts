import type { Followed } from "@cambium/protocol";
import type { ChatSession } from "../queue/ports.ts";

export interface Watchdog {
  saw(item?: Followed): void;
  stop(): void;
}

/** Calls `onStall` when a turn has shown no progress for too long, unless it waits for a tool, a person or a retry. */
export function watchProgress(
  { context: session, heardAt }: ChatSession,
  timeoutMs: number,
  onStall: () => void,
): Watchdog {
  let timer: NodeJS.Timeout | undefined;
  let deadline = 0;

  function check(): void {
    timer = undefined;
    const { turn } = session.state;
    if (!turn) return;
    // A call that is pending is at the gate, waiting for a person, or running.
    const left = turn.pending.length > 0 ? timeoutMs : Math.max(deadline, heardAt() + timeoutMs) - Date.now();
    if (left > 0) timer = setTimeout(check, Math.min(left, timeoutMs));
    else onStall();
  }

  return {
    saw(item) {
      deadline = Date.now() + timeoutMs + (item?.type === "retry" ? item.waitMs : 0);
      if (session.state.turn) timer ??= setTimeout(check, timeoutMs);
    },
    stop: () => clearTimeout(timer),
  };
}
