import { setTimeout as sleep } from "node:timers/promises";

export interface WaitOptions {
  /** Names the condition in the error. */
  what?: string;
  timeoutMs?: number;
}

/** Polls until `condition` gives a truthy value, and returns that value. */
export async function waitFor<Value>(
  condition: () => Value | Promise<Value>,
  { what = String(condition), timeoutMs = 45_000 }: WaitOptions = {},
): Promise<Exclude<NonNullable<Value>, false>> {
  const deadline = performance.now() + timeoutMs;
  for (let interval = 2; ; interval = Math.min(interval * 2, 25)) {
    const value = await condition();
    if (value) return value as Exclude<NonNullable<Value>, false>;
    if (performance.now() > deadline) throw new Error(`Gave up after ${timeoutMs} ms of waiting for ${what}.`);
    await sleep(interval);
  }
}
