let handler: (() => void) | undefined;

/** Says what SIGINT, SIGTERM and SIGHUP do from now on, in place of whatever they did at an earlier stage of the run. */
export function onInterrupt(next: () => void): void {
  if (!handler) for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => handler?.());
  handler = next;
}
