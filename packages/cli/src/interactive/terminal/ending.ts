import { constants } from "node:os";
import type { Streams } from "./terminal.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Calls `leave` for everything outside that ends the interface, until the function returned is called. */
export function watchForEnd({ stdin, stdout }: Streams, leave: (code: number, signal?: string) => void): () => void {
  const signalled = (signal: (typeof SIGNALS)[number]): void => leave(128 + constants.signals[signal], signal);
  const closed = (): void => leave(0);
  for (const signal of SIGNALS) process.on(signal, signalled);
  stdin.on("end", closed).on("error", closed);
  stdout.on("error", closed);
  return () => {
    for (const signal of SIGNALS) process.off(signal, signalled);
    stdin.off("end", closed).off("error", closed);
    stdout.off("error", closed);
  };
}
